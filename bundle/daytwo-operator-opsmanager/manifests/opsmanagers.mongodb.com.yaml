---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: opsmanagers.mongodb.com
spec:
  group: mongodb.com
  names:
    categories:
    - daytwo
    kind: MongoDBOpsManager
    plural: opsmanagers
    shortNames:
    - om
    singular: opsmanager
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.opsManager.version
      name: Version
      type: string
    - jsonPath: .status.applicationDatabase.phase
      name: AppDB
      type: string
    - jsonPath: .status.opsManager.phase
      name: Application
      type: string
    - jsonPath: .status.backup.phase
      name: Backup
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
              adminCredentials:
                description: A Secret with `Username`, `Password`, `FirstName` and `LastName`, read only to create the first user.
                pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                type: string
              applicationDatabase:
                properties:
                  additionalMongodConfig:
                    description: As in mongod's configuration file.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  agent:
                    properties:
                      backupAgent:
                        description: 'No effect: only the automation agent''s logLevel, maxLogFileDurationHours and startupOptions are passed on.'
                        x-kubernetes-preserve-unknown-fields: true
                      logLevel:
                        enum:
                        - ''
                        - DEBUG
                        - INFO
                        - WARN
                        - ERROR
                        - FATAL
                        type: string
                      logRotate:
                        description: The older place of `mongod.logRotate`.
                        properties:
                          includeAuditLogsWithMongoDBLogs:
                            type: boolean
                          numTotal:
                            type: integer
                          numUncompressed:
                            type: integer
                          percentOfDiskspace:
                            x-kubernetes-preserve-unknown-fields: true
                          sizeThresholdMB:
                            x-kubernetes-preserve-unknown-fields: true
                          timeThresholdHrs:
                            type: integer
                        type: object
                      maxLogFileDurationHours:
                        minimum: 1
                        type: integer
                      mongod:
                        properties:
                          auditlogRotate:
                            properties:
                              includeAuditLogsWithMongoDBLogs:
                                type: boolean
                              numTotal:
                                type: integer
                              numUncompressed:
                                type: integer
                              percentOfDiskspace:
                                x-kubernetes-preserve-unknown-fields: true
                              sizeThresholdMB:
                                x-kubernetes-preserve-unknown-fields: true
                              timeThresholdHrs:
                                type: integer
                            type: object
                          logRotate:
                            properties:
                              includeAuditLogsWithMongoDBLogs:
                                type: boolean
                              numTotal:
                                type: integer
                              numUncompressed:
                                type: integer
                              percentOfDiskspace:
                                x-kubernetes-preserve-unknown-fields: true
                              sizeThresholdMB:
                                x-kubernetes-preserve-unknown-fields: true
                              timeThresholdHrs:
                                type: integer
                            type: object
                          systemLog:
                            properties:
                              destination:
                                enum:
                                - ''
                                - file
                                - syslog
                                type: string
                              logAppend:
                                type: boolean
                              path:
                                type: string
                            type: object
                        type: object
                      monitoringAgent:
                        description: 'No effect: only the automation agent''s logLevel, maxLogFileDurationHours and startupOptions are passed on.'
                        x-kubernetes-preserve-unknown-fields: true
                      readinessProbe:
                        description: 'No effect: set the probe''s variables in podSpec.podTemplate.'
                        x-kubernetes-preserve-unknown-fields: true
                      startupOptions:
                        description: Each becomes `-name=value`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      systemLog:
                        description: The older place of `mongod.systemLog`.
                        properties:
                          destination:
                            enum:
                            - ''
                            - file
                            - syslog
                            type: string
                          logAppend:
                            type: boolean
                          path:
                            type: string
                        type: object
                    type: object
                  automationConfig:
                    properties:
                      processes:
                        items:
                          properties:
                            disabled:
                              description: Stops its mongod, and pauses the work on the database.
                              type: boolean
                            logRotate:
                              properties:
                                includeAuditLogsWithMongoDBLogs:
                                  type: boolean
                                numTotal:
                                  type: integer
                                numUncompressed:
                                  type: integer
                                percentOfDiskspace:
                                  x-kubernetes-preserve-unknown-fields: true
                                sizeThresholdMB:
                                  x-kubernetes-preserve-unknown-fields: true
                                timeThresholdHrs:
                                  type: integer
                              type: object
                            name:
                              description: A pod's name.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      replicaSet:
                        properties:
                          id:
                            description: 'Not supported: the replica set is named after the resource.'
                            x-kubernetes-preserve-unknown-fields: true
                          settings:
                            description: The replica set's `settings`.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                    type: object
                  cloudManager:
                    description: 'Not supported: the application database is managed without a project.'
                    x-kubernetes-preserve-unknown-fields: true
                  clusterDomain:
                    description: 'No effect: spec.clusterDomain holds for the database too.'
                    x-kubernetes-preserve-unknown-fields: true
                  clusterName:
                    description: 'No effect: it was retired after MongoDB''s operator 1.10; use spec.clusterDomain.'
                    x-kubernetes-preserve-unknown-fields: true
                  clusterSpecList:
                    items:
                      properties:
                        clusterName:
                          description: A context in the kubeconfig.
                          type: string
                        exposedExternally:
                          description: 'No effect: it was retired after MongoDB''s operator 1.22; use externalAccess.'
                          x-kubernetes-preserve-unknown-fields: true
                        externalAccess:
                          properties:
                            externalDomain:
                              description: Members are then known as `POD.DOMAIN`.
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                            externalService:
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  description: May hold placeholders such as `{podName}`.
                                  type: object
                                spec:
                                  description: Merged into the spec of each pod's LoadBalancer.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                          type: object
                        memberConfig:
                          items:
                            properties:
                              priority:
                                description: 1 for a member that votes.
                                x-kubernetes-preserve-unknown-fields: true
                              tags:
                                additionalProperties:
                                  type: string
                                type: object
                              votes:
                                description: Unless given, seven members vote, spread over the clusters.
                                maximum: 1
                                minimum: 0
                                type: integer
                            type: object
                          type: array
                        members:
                          minimum: 0
                          type: integer
                        podSpec:
                          properties:
                            cpu:
                              description: mongod's limit.
                              x-kubernetes-preserve-unknown-fields: true
                            cpuRequests:
                              description: 'No effect: it was retired after MongoDB''s operator 1.15; set it in podSpec.podTemplate.'
                              x-kubernetes-preserve-unknown-fields: true
                            memory:
                              description: mongod's limit.
                              x-kubernetes-int-or-string: true
                            memoryRequests:
                              description: 'No effect: it was retired after MongoDB''s operator 1.15; set it in podSpec.podTemplate.'
                              x-kubernetes-preserve-unknown-fields: true
                            nodeAffinity:
                              description: 'No effect: it was retired after MongoDB''s operator 1.16; set it in podSpec.podTemplate.'
                              x-kubernetes-preserve-unknown-fields: true
                            persistence:
                              properties:
                                multiple:
                                  properties:
                                    data:
                                      description: 16G unless given.
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    enum:
                                                    - In
                                                    - NotIn
                                                    - Exists
                                                    - DoesNotExist
                                                    - Gt
                                                    - Lt
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        storage:
                                          description: The size, which can grow later and never shrink.
                                          x-kubernetes-preserve-unknown-fields: true
                                        storageClass:
                                          type: string
                                      type: object
                                    journal:
                                      description: 1G unless given.
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    enum:
                                                    - In
                                                    - NotIn
                                                    - Exists
                                                    - DoesNotExist
                                                    - Gt
                                                    - Lt
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        storage:
                                          description: The size, which can grow later and never shrink.
                                          x-kubernetes-preserve-unknown-fields: true
                                        storageClass:
                                          type: string
                                      type: object
                                    logs:
                                      description: 3G unless given.
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    enum:
                                                    - In
                                                    - NotIn
                                                    - Exists
                                                    - DoesNotExist
                                                    - Gt
                                                    - Lt
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                required:
                                                - key
                                                - operator
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        storage:
                                          description: The size, which can grow later and never shrink.
                                          x-kubernetes-preserve-unknown-fields: true
                                        storageClass:
                                          type: string
                                      type: object
                                  type: object
                                single:
                                  description: One claim, 16G unless given. The default; wins over `multiple`.
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                - Gt
                                                - Lt
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    storage:
                                      description: The size, which can grow later and never shrink.
                                      x-kubernetes-preserve-unknown-fields: true
                                    storageClass:
                                      type: string
                                  type: object
                              type: object
                            podAffinity:
                              description: 'No effect: it was retired after MongoDB''s operator 1.16; set it in podSpec.podTemplate.'
                              x-kubernetes-preserve-unknown-fields: true
                            podAntiAffinityTopologyKey:
                              description: 'No effect: it was retired after MongoDB''s operator 1.16; set it in podSpec.podTemplate.'
                              x-kubernetes-preserve-unknown-fields: true
                            podTemplate:
                              description: Merged into the pods' template.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                        service:
                          description: 'No effect: the Services are named after the StatefulSet.'
                          x-kubernetes-preserve-unknown-fields: true
                        statefulSet:
                          properties:
                            metadata:
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                labels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            spec:
                              description: Merged into the StatefulSet's; containers and volumes go by name.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                      required:
                      - clusterName
                      - members
                      type: object
                    type: array
                  connectivity:
                    description: 'Not supported: the application database has no horizons; see externalAccess.'
                    x-kubernetes-preserve-unknown-fields: true
                  credentials:
                    description: 'Not supported: the application database is managed without a project.'
                    x-kubernetes-preserve-unknown-fields: true
                  exposedExternally:
                    description: 'No effect: it was retired after MongoDB''s operator 1.4; use externalAccess.'
                    x-kubernetes-preserve-unknown-fields: true
                  externalAccess:
                    properties:
                      externalDomain:
                        description: Members are then known as `POD.DOMAIN`.
                        pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                        type: string
                      externalService:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: May hold placeholders such as `{podName}`.
                            type: object
                          spec:
                            description: Merged into the spec of each pod's LoadBalancer.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                    type: object
                  featureCompatibilityVersion:
                    description: '`X.Y` or `AlwaysMatchVersion`. Unless given, it stays one release behind after an upgrade.'
                    pattern: ^$|^([0-9]{1,9}\.[0-9]{1,9}|AlwaysMatchVersion)?$
                    type: string
                  logLevel:
                    description: 'No effect: it was retired after MongoDB''s operator 1.27; use agent.logLevel.'
                    x-kubernetes-preserve-unknown-fields: true
                  memberConfig:
                    items:
                      properties:
                        priority:
                          description: 1 for a member that votes.
                          x-kubernetes-preserve-unknown-fields: true
                        tags:
                          additionalProperties:
                            type: string
                          type: object
                        votes:
                          description: Unless given, seven members vote, spread over the clusters.
                          maximum: 1
                          minimum: 0
                          type: integer
                      type: object
                    type: array
                  members:
                    description: Unused with `clusterSpecList`.
                    type: integer
                  monitoringAgent:
                    properties:
                      logLevel:
                        description: 'No effect: it was retired after MongoDB''s operator 1.26; use startupOptions.'
                        x-kubernetes-preserve-unknown-fields: true
                      maxLogFileDurationHours:
                        description: 'No effect: it was retired after MongoDB''s operator 1.26; use startupOptions.'
                        x-kubernetes-preserve-unknown-fields: true
                      startupOptions:
                        description: Each becomes `-name=value`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  opsManager:
                    description: 'Not supported: the application database is managed without a project.'
                    x-kubernetes-preserve-unknown-fields: true
                  passwordSecretKeyRef:
                    description: Of Ops Manager's user; else one is made.
                    properties:
                      key:
                        type: string
                      name:
                        pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                        type: string
                    type: object
                  persistent:
                    description: 'No effect: it was retired after MongoDB''s operator 1.10; the database always uses volumes.'
                    x-kubernetes-preserve-unknown-fields: true
                  podSpec:
                    properties:
                      cpu:
                        description: mongod's limit.
                        x-kubernetes-preserve-unknown-fields: true
                      cpuRequests:
                        description: 'No effect: it was retired after MongoDB''s operator 1.15; set it in podSpec.podTemplate.'
                        x-kubernetes-preserve-unknown-fields: true
                      memory:
                        description: mongod's limit.
                        x-kubernetes-int-or-string: true
                      memoryRequests:
                        description: 'No effect: it was retired after MongoDB''s operator 1.15; set it in podSpec.podTemplate.'
                        x-kubernetes-preserve-unknown-fields: true
                      nodeAffinity:
                        description: 'No effect: it was retired after MongoDB''s operator 1.16; set it in podSpec.podTemplate.'
                        x-kubernetes-preserve-unknown-fields: true
                      persistence:
                        properties:
                          multiple:
                            properties:
                              data:
                                description: 16G unless given.
                                properties:
                                  labelSelector:
                                    properties:
                                      matchExpressions:
                                        items:
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              - Gt
                                              - Lt
                                              type: string
                                            values:
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                    type: object
                                  storage:
                                    description: The size, which can grow later and never shrink.
                                    x-kubernetes-preserve-unknown-fields: true
                                  storageClass:
                                    type: string
                                type: object
                              journal:
                                description: 1G unless given.
                                properties:
                                  labelSelector:
                                    properties:
                                      matchExpressions:
                                        items:
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              - Gt
                                              - Lt
                                              type: string
                                            values:
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                    type: object
                                  storage:
                                    description: The size, which can grow later and never shrink.
                                    x-kubernetes-preserve-unknown-fields: true
                                  storageClass:
                                    type: string
                                type: object
                              logs:
                                description: 3G unless given.
                                properties:
                                  labelSelector:
                                    properties:
                                      matchExpressions:
                                        items:
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              - Gt
                                              - Lt
                                              type: string
                                            values:
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        type: object
                                    type: object
                                  storage:
                                    description: The size, which can grow later and never shrink.
                                    x-kubernetes-preserve-unknown-fields: true
                                  storageClass:
                                    type: string
                                type: object
                            type: object
                          single:
                            description: One claim, 16G unless given. The default; wins over `multiple`.
                            properties:
                              labelSelector:
                                properties:
                                  matchExpressions:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          - Gt
                                          - Lt
                                          type: string
                                        values:
                                          items:
                                            type: string
                                          type: array
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                              storage:
                                description: The size, which can grow later and never shrink.
                                x-kubernetes-preserve-unknown-fields: true
                              storageClass:
                                type: string
                            type: object
                        type: object
                      podAffinity:
                        description: 'No effect: it was retired after MongoDB''s operator 1.16; set it in podSpec.podTemplate.'
                        x-kubernetes-preserve-unknown-fields: true
                      podAntiAffinityTopologyKey:
                        description: 'No effect: it was retired after MongoDB''s operator 1.16; set it in podSpec.podTemplate.'
                        x-kubernetes-preserve-unknown-fields: true
                      podTemplate:
                        description: Merged into the pods' template.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  project:
                    description: 'No effect: it was retired after MongoDB''s operator 1.19; the application database is managed without a project.'
                    x-kubernetes-preserve-unknown-fields: true
                  prometheus:
                    description: 'No effect: the agent''s Prometheus endpoint is not set up.'
                    x-kubernetes-preserve-unknown-fields: true
                  security:
                    properties:
                      authentication:
                        description: 'No effect: the application database always uses SCRAM.'
                        x-kubernetes-preserve-unknown-fields: true
                      certsSecretPrefix:
                        description: Turns TLS on, with the Secret `PREFIX-NAME-db-cert`.
                        type: string
                      clusterAuthenticationMode:
                        description: 'No effect: it was retired after MongoDB''s operator 1.12; the members use a key file.'
                        x-kubernetes-preserve-unknown-fields: true
                      roleRefs:
                        description: 'No effect: only Ops Manager''s own user is created.'
                        x-kubernetes-preserve-unknown-fields: true
                      roles:
                        description: 'No effect: only Ops Manager''s own user is created.'
                        x-kubernetes-preserve-unknown-fields: true
                      tls:
                        properties:
                          additionalCertificateDomains:
                            description: 'No effect: certificates are checked by the servers themselves.'
                            x-kubernetes-preserve-unknown-fields: true
                          ca:
                            description: A ConfigMap with the key `ca-pem`.
                            pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                          enabled:
                            description: Implied by `certsSecretPrefix`.
                            type: boolean
                          secretRef:
                            description: The older way to name the certificate.
                            properties:
                              name:
                                pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                                type: string
                              prefix:
                                description: 'No effect: it was retired after MongoDB''s operator 1.17; use security.certsSecretPrefix.'
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                        type: object
                    type: object
                  service:
                    description: 'No effect: the Services are named after the StatefulSet.'
                    x-kubernetes-preserve-unknown-fields: true
                  statefulSet:
                    description: 'No effect: it was retired after MongoDB''s operator 1.9; use podSpec.'
                    x-kubernetes-preserve-unknown-fields: true
                  topology:
                    enum:
                    - ''
                    - SingleCluster
                    - MultiCluster
                    type: string
                  type:
                    enum:
                    - ''
                    - ReplicaSet
                    type: string
                  version:
                    description: Of MongoDB, such as `8.0.4-ent`.
                    pattern: ^[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}(-[A-Za-z0-9][A-Za-z0-9.-]*)?$
                    type: string
                required:
                - version
                type: object
              backup:
                properties:
                  assignmentLabels:
                    items:
                      type: string
                    type: array
                  blockStores:
                    items:
                      properties:
                        assignmentLabels:
                          items:
                            type: string
                          type: array
                        mongodbResourceRef:
                          properties:
                            name:
                              description: A MongoDB resource, or else a Secret with `connectionString`.
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          required:
                          - name
                          type: object
                        mongodbUserRef:
                          description: A MongoDBUser resource.
                          properties:
                            name:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          type: object
                        name:
                          pattern: ^[^\s/.][^\s/]*$
                          type: string
                      required:
                      - name
                      - mongodbResourceRef
                      type: object
                    type: array
                  enabled:
                    description: Off keeps the stores, their data and the head databases.
                    type: boolean
                  encryption:
                    properties:
                      kmip:
                        properties:
                          server:
                            properties:
                              ca:
                                description: A ConfigMap with `ca.pem`.
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              url:
                                description: '`HOST:PORT`.'
                                pattern: ^[A-Za-z0-9][A-Za-z0-9.-]*:\d{1,5}$
                                type: string
                            required:
                            - url
                            - ca
                            type: object
                        required:
                        - server
                        type: object
                    type: object
                  externalServiceEnabled:
                    description: Whether the external Service has the port for queries.
                    type: boolean
                  fileSystemStores:
                    description: Each must have been made in Ops Manager's UI.
                    items:
                      properties:
                        name:
                          pattern: ^[^\s/.][^\s/]*$
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  headDB:
                    description: 32G unless given.
                    properties:
                      labelSelector:
                        properties:
                          matchExpressions:
                            items:
                              properties:
                                key:
                                  type: string
                                operator:
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  - Gt
                                  - Lt
                                  type: string
                                values:
                                  items:
                                    type: string
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      storage:
                        description: The size, which can grow later and never shrink.
                        x-kubernetes-preserve-unknown-fields: true
                      storageClass:
                        type: string
                    type: object
                  jvmParameters:
                    items:
                      type: string
                    type: array
                  logging:
                    properties:
                      LogBackAccessRef:
                        description: A ConfigMap with `logback-access.xml`.
                        properties:
                          name:
                            pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                      LogBackRef:
                        description: A ConfigMap with `logback.xml`.
                        properties:
                          name:
                            pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                    type: object
                  members:
                    description: Daemons.
                    maximum: 1000
                    minimum: 0
                    type: integer
                  opLogStores:
                    items:
                      properties:
                        assignmentLabels:
                          items:
                            type: string
                          type: array
                        mongodbResourceRef:
                          properties:
                            name:
                              description: A MongoDB resource, or else a Secret with `connectionString`.
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          required:
                          - name
                          type: object
                        mongodbUserRef:
                          description: A MongoDBUser resource.
                          properties:
                            name:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          type: object
                        name:
                          pattern: ^[^\s/.][^\s/]*$
                          type: string
                      required:
                      - name
                      - mongodbResourceRef
                      type: object
                    type: array
                  podSpec:
                    description: 'No effect: it was retired after MongoDB''s operator 1.4; use statefulSet.'
                    x-kubernetes-preserve-unknown-fields: true
                  queryableBackupSecretRef:
                    description: A Secret with `queryable.pem`.
                    properties:
                      name:
                        pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                        type: string
                    type: object
                  s3OpLogStores:
                    items:
                      properties:
                        assignmentLabels:
                          items:
                            type: string
                          type: array
                        customCertificate:
                          description: Trust the application database's CA.
                          type: boolean
                        customCertificateSecretRefs:
                          items:
                            properties:
                              key:
                                type: string
                              name:
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              optional:
                                description: 'No effect: the certificate must exist.'
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            - key
                            type: object
                          type: array
                        irsaEnabled:
                          type: boolean
                        mongodbResourceRef:
                          description: For its metadata; else the application database.
                          properties:
                            name:
                              description: A MongoDB resource, or else a Secret with `connectionString`.
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          required:
                          - name
                          type: object
                        mongodbUserRef:
                          properties:
                            name:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          type: object
                        name:
                          pattern: ^[^\s/.][^\s/]*$
                          type: string
                        objectLockEnabled:
                          type: boolean
                        pathStyleAccessEnabled:
                          type: boolean
                        s3BucketEndpoint:
                          type: string
                        s3BucketName:
                          type: string
                        s3RegionOverride:
                          type: string
                        s3SecretRef:
                          description: A Secret with `accessKey` and `secretKey`.
                          properties:
                            name:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          type: object
                      required:
                      - name
                      - s3BucketName
                      - s3BucketEndpoint
                      type: object
                    type: array
                  s3Stores:
                    items:
                      properties:
                        assignmentLabels:
                          items:
                            type: string
                          type: array
                        customCertificate:
                          description: Trust the application database's CA.
                          type: boolean
                        customCertificateSecretRefs:
                          items:
                            properties:
                              key:
                                type: string
                              name:
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              optional:
                                description: 'No effect: the certificate must exist.'
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - name
                            - key
                            type: object
                          type: array
                        irsaEnabled:
                          type: boolean
                        mongodbResourceRef:
                          description: For its metadata; else the application database.
                          properties:
                            name:
                              description: A MongoDB resource, or else a Secret with `connectionString`.
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            namespace:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          required:
                          - name
                          type: object
                        mongodbUserRef:
                          properties:
                            name:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          type: object
                        name:
                          pattern: ^[^\s/.][^\s/]*$
                          type: string
                        objectLockEnabled:
                          type: boolean
                        pathStyleAccessEnabled:
                          type: boolean
                        s3BucketEndpoint:
                          type: string
                        s3BucketName:
                          type: string
                        s3RegionOverride:
                          type: string
                        s3SecretRef:
                          description: A Secret with `accessKey` and `secretKey`.
                          properties:
                            name:
                              pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                              type: string
                          type: object
                      required:
                      - name
                      - s3BucketName
                      - s3BucketEndpoint
                      type: object
                    type: array
                  statefulSet:
                    properties:
                      metadata:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                      spec:
                        description: Merged into the StatefulSet's; containers and volumes go by name.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                type: object
              clusterDomain:
                description: '`cluster.local` unless given.'
                pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                type: string
              clusterName:
                description: The older name of `clusterDomain`.
                pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                type: string
              clusterSpecList:
                items:
                  properties:
                    backup:
                      description: No daemon runs in a cluster without it.
                      properties:
                        assignmentLabels:
                          items:
                            type: string
                          type: array
                        headDB:
                          description: 32G unless given.
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Lt
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            storage:
                              description: The size, which can grow later and never shrink.
                              x-kubernetes-preserve-unknown-fields: true
                            storageClass:
                              type: string
                          type: object
                        jvmParameters:
                          items:
                            type: string
                          type: array
                        members:
                          description: Daemons.
                          maximum: 1000
                          minimum: 0
                          type: integer
                        statefulSet:
                          properties:
                            metadata:
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                labels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            spec:
                              description: Merged into the StatefulSet's; containers and volumes go by name.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                      type: object
                    clusterDomain:
                      description: '`cluster.local` unless given.'
                      pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                      type: string
                    clusterName:
                      description: A context in the kubeconfig.
                      type: string
                    configuration:
                      description: Ops Manager's properties.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    externalConnectivity:
                      description: Adds the Service `NAME-svc-ext`.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          type: object
                        clusterIP:
                          type: string
                        externalTrafficPolicy:
                          enum:
                          - Cluster
                          - Local
                          - ''
                          type: string
                        loadBalancerIP:
                          type: string
                        port:
                          description: The node port with `NodePort`, else the Service's.
                          maximum: 65535
                          minimum: 0
                          type: integer
                        type:
                          enum:
                          - LoadBalancer
                          - NodePort
                          - ClusterIP
                          type: string
                      required:
                      - type
                      type: object
                    jvmParameters:
                      description: The heap is 90% of the memory unless these say otherwise.
                      items:
                        type: string
                      type: array
                    members:
                      maximum: 1000
                      minimum: 0
                      type: integer
                    statefulSet:
                      properties:
                        metadata:
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        spec:
                          description: Merged into the StatefulSet's; containers and volumes go by name.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                  required:
                  - clusterName
                  - members
                  type: object
                type: array
              configuration:
                description: Ops Manager's properties.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              externalConnectivity:
                description: Adds the Service `NAME-svc-ext`.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  clusterIP:
                    type: string
                  externalTrafficPolicy:
                    enum:
                    - Cluster
                    - Local
                    - ''
                    type: string
                  loadBalancerIP:
                    type: string
                  port:
                    description: The node port with `NodePort`, else the Service's.
                    maximum: 65535
                    minimum: 0
                    type: integer
                  type:
                    enum:
                    - LoadBalancer
                    - NodePort
                    - ClusterIP
                    type: string
                required:
                - type
                type: object
              internalConnectivity:
                description: For the Service `NAME-svc`.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  clusterIP:
                    type: string
                  externalTrafficPolicy:
                    enum:
                    - Cluster
                    - Local
                    - ''
                    type: string
                  loadBalancerIP:
                    type: string
                  port:
                    description: The node port with `NodePort`, else the Service's.
                    maximum: 65535
                    minimum: 0
                    type: integer
                  type:
                    enum:
                    - LoadBalancer
                    - NodePort
                    - ClusterIP
                    type: string
                required:
                - type
                type: object
              jvmParameters:
                description: The heap is 90% of the memory unless these say otherwise.
                items:
                  type: string
                type: array
              logging:
                properties:
                  LogBackAccessRef:
                    description: A ConfigMap with `logback-access.xml`.
                    properties:
                      name:
                        pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                        type: string
                    type: object
                  LogBackRef:
                    description: A ConfigMap with `logback.xml`.
                    properties:
                      name:
                        pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                        type: string
                    type: object
                type: object
              opsManagerURL:
                description: Where agents reach it, if not at `NAME-svc`.
                pattern: ^$|^(https?://[A-Za-z0-9.-]+(:\d{1,5})?(/[\w./-]*)?)?$
                type: string
              podSpec:
                description: 'No effect: it was retired after MongoDB''s operator 1.4; use statefulSet.'
                x-kubernetes-preserve-unknown-fields: true
              replicas:
                description: Unused with `clusterSpecList`.
                maximum: 1000
                minimum: 1
                type: integer
              security:
                properties:
                  certsSecretPrefix:
                    description: Turns TLS on, with the Secret `PREFIX-NAME-cert`.
                    type: string
                  tls:
                    properties:
                      ca:
                        description: A ConfigMap with the key `mms-ca.crt`.
                        pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                        type: string
                      secretRef:
                        description: The older way to name the certificate.
                        properties:
                          ca:
                            description: 'No effect: it was retired after MongoDB''s operator 1.7; use security.tls.ca.'
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            pattern: ^$|^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            type: string
                        type: object
                    type: object
                type: object
              statefulSet:
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  spec:
                    description: Merged into the StatefulSet's; containers and volumes go by name.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              topology:
                enum:
                - ''
                - SingleCluster
                - MultiCluster
                type: string
              version:
                description: Of Ops Manager.
                pattern: ^[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}(-[A-Za-z0-9][A-Za-z0-9.-]*)?$
                type: string
            required:
            - version
            - applicationDatabase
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
