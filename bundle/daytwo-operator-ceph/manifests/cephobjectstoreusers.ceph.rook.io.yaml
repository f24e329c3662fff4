---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: cephobjectstoreusers.ceph.rook.io
spec:
  group: ceph.rook.io
  names:
    categories:
    - daytwo
    kind: CephObjectStoreUser
    plural: cephobjectstoreusers
    shortNames:
    - rcou
    - objectuser
    singular: cephobjectstoreuser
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
              accountRef:
                description: 'Not supported: accounts are not implemented.'
                x-kubernetes-preserve-unknown-fields: true
              capabilities:
                additionalProperties:
                  enum:
                  - '*'
                  - read
                  - write
                  - read, write
                  type: string
                description: Administrative rights.
                type: object
              clusterNamespace:
                description: The store's namespace, if it is another. See `allowUsersInNamespaces`.
                pattern: ^$|^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                type: string
              displayName:
                description: 'Default: the resource''s name.'
                type: string
              keys:
                description: 'Not supported: given keys are not implemented; remove it, and take the gateway''s from the user''s Secret.'
                x-kubernetes-preserve-unknown-fields: true
              opMask:
                description: 'Not supported: a user may read, write and delete; remove it, and run radosgw-admin user modify --op-mask.'
                x-kubernetes-preserve-unknown-fields: true
              quotas:
                properties:
                  maxBuckets:
                    type: integer
                  maxObjects:
                    type: integer
                  maxSize:
                    x-kubernetes-int-or-string: true
                type: object
              store:
                pattern: ^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
            required:
            - store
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
