---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: cephclients.ceph.rook.io
spec:
  group: ceph.rook.io
  names:
    categories:
    - daytwo
    kind: CephClient
    plural: cephclients
    shortNames:
    - cephcl
    singular: cephclient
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
              caps:
                additionalProperties:
                  type: string
                type: object
              name:
                description: 'After `client.`; default: the resource''s name.'
                pattern: ^$|^[A-Za-z0-9_.][-A-Za-z0-9_.]*$
                type: string
              removeSecret:
                description: Keep the key in Ceph alone.
                type: boolean
              secretName:
                description: Default `rook-ceph-client-<name>`.
                type: string
              security:
                properties:
                  cephx:
                    properties:
                      keyGeneration:
                        description: A client's key stays at generation 1.
                        minimum: 0
                        type: integer
                      keyRotationPolicy:
                        enum:
                        - ''
                        - Disabled
                        - KeyGeneration
                        type: string
                      keyType:
                        description: For a new key, where Ceph has both types.
                        enum:
                        - ''
                        - aes
                        - aes256k
                        type: string
                    type: object
                type: object
            required:
            - caps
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
