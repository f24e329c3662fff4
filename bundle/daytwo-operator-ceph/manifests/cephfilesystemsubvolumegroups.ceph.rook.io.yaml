---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: cephfilesystemsubvolumegroups.ceph.rook.io
spec:
  group: ceph.rook.io
  names:
    categories:
    - daytwo
    kind: CephFilesystemSubVolumeGroup
    plural: cephfilesystemsubvolumegroups
    shortNames:
    - cephfssvg
    - cephsvg
    singular: cephfilesystemsubvolumegroup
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
              clusterID:
                description: How a StorageClass names it.
                pattern: ^$|^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
              csiMetadataRadosNamespace:
                description: 'Not supported: CSI keeps its records in the RADOS namespace csi, and another is not implemented.'
                x-kubernetes-preserve-unknown-fields: true
              dataPoolName:
                description: It cannot change.
                type: string
              filesystemName:
                pattern: ^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
              name:
                description: 'Default: the resource''s name.'
                pattern: ^$|^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
              pinning:
                properties:
                  distributed:
                    description: The default, with 1.
                    maximum: 1
                    minimum: 0
                    type: integer
                  export:
                    maximum: 256
                    minimum: -1
                    type: integer
                  random:
                    maximum: 1
                    minimum: 0
                    type: number
                type: object
                x-kubernetes-validations:
                - message: takes one of distributed, export and random
                  rule: '[has(self.distributed), has(self.export), has(self.random)].filter(given, given).size() <= 1'
              quota:
                x-kubernetes-int-or-string: true
            required:
            - filesystemName
            type: object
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
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
