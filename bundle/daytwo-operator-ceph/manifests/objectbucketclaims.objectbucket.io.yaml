---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: objectbucketclaims.objectbucket.io
spec:
  group: objectbucket.io
  names:
    categories:
    - daytwo
    kind: ObjectBucketClaim
    plural: objectbucketclaims
    shortNames:
    - obc
    singular: objectbucketclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.bucketName
      name: Bucket
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              additionalConfig:
                properties:
                  bucketLifecycle:
                    description: 'No effect: nothing expires until you set it through S3.'
                    x-kubernetes-preserve-unknown-fields: true
                  bucketMaxObjects:
                    description: The same, since that user has one bucket. The lower holds.
                    type: string
                  bucketMaxSize:
                    description: The same.
                    type: string
                  bucketOwner:
                    description: 'Not supported: each claim gets its own user; remove it, or make the bucket through S3.'
                    x-kubernetes-preserve-unknown-fields: true
                  bucketPolicy:
                    description: 'Not supported: no policy is put on the bucket; remove it, and set it through S3.'
                    x-kubernetes-preserve-unknown-fields: true
                  maxObjects:
                    description: The quota of the claim's user.
                    type: string
                  maxSize:
                    description: The same.
                    type: string
                type: object
              bucketName:
                type: string
              cannedBucketAcl:
                description: 'No effect: it was retired after Rook 1.3; the bucket is private.'
                x-kubernetes-preserve-unknown-fields: true
              generateBucketName:
                description: The start of a name to make up.
                type: string
              objectBucketName:
                description: 'No effect: no ObjectBucket is created.'
                x-kubernetes-preserve-unknown-fields: true
              ssl:
                description: 'No effect: it was retired after Rook 1.3; the store decides whether it serves HTTPS.'
                x-kubernetes-preserve-unknown-fields: true
              storageClassName:
                description: Its parameters `objectStoreName` and `objectStoreNamespace` name the store.
                type: string
              versioned:
                description: 'No effect: it was retired after Rook 1.3; turn versioning on through S3.'
                x-kubernetes-preserve-unknown-fields: true
            required:
            - storageClassName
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
