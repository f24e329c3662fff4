---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: cephblockpools.ceph.rook.io
spec:
  group: ceph.rook.io
  names:
    categories:
    - daytwo
    kind: CephBlockPool
    plural: cephblockpools
    shortNames:
    - cephbp
    singular: cephblockpool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              annotations:
                description: 'No effect: it was retired after Rook 1.5.'
                x-kubernetes-preserve-unknown-fields: true
              application:
                description: In place of the usual `rbd`, `cephfs` or `rgw`.
                type: string
              compressionMode:
                description: The older form of a parameter.
                enum:
                - ''
                - none
                - passive
                - aggressive
                - force
                type: string
              crushRoot:
                pattern: ^$|^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
              deviceClass:
                pattern: ^$|^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                type: string
              enableCrushUpdates:
                description: Let a change to the three above move a replicated pool's data.
                type: boolean
              enableRBDStats:
                description: 'No effect: set mgr/prometheus/rbd_stats_pools in cephConfig.'
                x-kubernetes-preserve-unknown-fields: true
              erasureCoded:
                properties:
                  algorithm:
                    description: 'Default: Ceph''s.'
                    enum:
                    - ''
                    - isa
                    - jerasure
                    type: string
                  codingChunks:
                    minimum: 0
                    type: integer
                  crushNumFailureDomains:
                    description: 'Not supported: rules that put several chunks in one failure domain are not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  crushOSDsPerFailureDomain:
                    description: 'Not supported: rules that put several chunks in one failure domain are not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  dataChunks:
                    minimum: 0
                    type: integer
                  stripeUnit:
                    x-kubernetes-int-or-string: true
                type: object
                x-kubernetes-validations:
                - message: needs at least 2 dataChunks and 1 codingChunks
                  rule: self.?dataChunks.orValue(0) + self.?codingChunks.orValue(0) == 0 || self.?dataChunks.orValue(0) >= 2 && self.?codingChunks.orValue(0) >= 1
              failureDomain:
                description: The CRUSH type that each copy has its own of.
                pattern: ^$|^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
              mirroring:
                description: 'Not supported: mirroring is not implemented.'
                x-kubernetes-preserve-unknown-fields: true
              name:
                description: For one of Ceph's built-in pools. The last is the old name of `.mgr`.
                enum:
                - ''
                - .mgr
                - .nfs
                - .rgw.root
                - .nvmeof
                - device_health_metrics
                type: string
              parameters:
                additionalProperties:
                  type: string
                description: For `ceph osd pool set`.
                type: object
              quotas:
                properties:
                  maxBytes:
                    description: The older form of `maxSize`.
                    minimum: 0
                    type: integer
                  maxObjects:
                    minimum: 0
                    type: integer
                  maxSize:
                    x-kubernetes-int-or-string: true
                type: object
              replicated:
                properties:
                  hybridStorage:
                    description: 'Not supported: pools over two device classes are not implemented; name one in deviceClass.'
                    x-kubernetes-preserve-unknown-fields: true
                  minSize:
                    description: 'No effect: Rook has no such field either; write min_size under the pool''s parameters.'
                    x-kubernetes-preserve-unknown-fields: true
                  replicasPerFailureDomain:
                    description: 'Not supported: rules that put several copies in one failure domain are not implemented; without it each copy gets its own.'
                    x-kubernetes-preserve-unknown-fields: true
                  requireSafeReplicaSize:
                    description: Refuse a size of 1.
                    type: boolean
                  size:
                    description: Copies of the data.
                    maximum: 10
                    minimum: 0
                    type: integer
                  subFailureDomain:
                    description: 'No effect: it counts only with a replicasPerFailureDomain above 1.'
                    x-kubernetes-preserve-unknown-fields: true
                  targetSizeRatio:
                    description: The share of the cluster that the pool is expected to take.
                    minimum: 0
                    type: number
                type: object
                x-kubernetes-validations:
                - message: 'size 1 loses data with any disk; it needs requireSafeReplicaSize: false'
                  rule: self.?size.orValue(0) != 1 || !self.?requireSafeReplicaSize.orValue(false)
              statusCheck:
                description: 'No effect: mirroring is not implemented.'
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-validations:
            - message: needs either replicated.size or erasureCoded
              rule: (self.?replicated.?size.orValue(0) > 0) != (self.?erasureCoded.?dataChunks.orValue(0) > 0)
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
              message:
                type: string
              observedGeneration:
                type: integer
              phase:
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: true
    subresources:
      status: {}
