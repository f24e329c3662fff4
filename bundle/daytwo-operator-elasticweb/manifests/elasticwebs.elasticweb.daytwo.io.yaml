---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: elasticwebs.elasticweb.daytwo.io
spec:
  group: elasticweb.daytwo.io
  names:
    categories:
    - daytwo
    kind: ElasticWeb
    plural: elasticwebs
    singular: elasticweb
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.realQPS
      name: RealQPS
      type: string
    - jsonPath: .spec.totalQPS
      name: TotalQPS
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
              containerPort:
                description: The port on which the server listens.
                maximum: 65535
                minimum: 1
                type: integer
              image:
                description: The web server's image.
                pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@\[\]-]*$
                type: string
              port:
                description: The node port on which the Service answers.
                maximum: 65535
                minimum: 1
                type: integer
              resources:
                description: Without it, a pod requests 100m CPU and 128Mi of memory.
                properties:
                  claims:
                    description: 'Not supported: dynamic resource claims are not passed on.'
                    x-kubernetes-preserve-unknown-fields: true
                  limits:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  requests:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              singlePodQPS:
                description: Queries per second that one pod can take.
                maximum: 2147483647
                minimum: 1
                type: integer
              totalQPS:
                description: Queries per second that all pods must take.
                maximum: 2147483647
                minimum: 0
                type: integer
            required:
            - image
            - port
            - singlePodQPS
            - totalQPS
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
