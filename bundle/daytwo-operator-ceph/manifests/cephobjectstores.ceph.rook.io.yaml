---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: cephobjectstores.ceph.rook.io
spec:
  group: ceph.rook.io
  names:
    categories:
    - daytwo
    kind: CephObjectStore
    plural: cephobjectstores
    shortNames:
    - cephos
    singular: cephobjectstore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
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
              allowUsersInNamespaces:
                description: Other namespaces whose CephObjectStoreUsers it serves, or `*`.
                items:
                  type: string
                type: array
              auth:
                description: 'Not supported: Keystone is not set up for the gateways; give its options in gateway.rgwConfig.'
                x-kubernetes-preserve-unknown-fields: true
              dataPool:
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
              defaultRealm:
                description: 'No effect: name the realm in radosgw-admin commands.'
                x-kubernetes-preserve-unknown-fields: true
              gateway:
                properties:
                  additionalVolumeMounts:
                    description: Files that those options name.
                    items:
                      properties:
                        subPath:
                          description: Under `/var/rgw`.
                          pattern: ^[^:]+$
                          type: string
                        volumeSource:
                          description: As in a pod's `volumes`.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - subPath
                      - volumeSource
                      type: object
                    type: array
                  allNodes:
                    description: 'No effect: it was retired after Rook 1.4; instances says how many run.'
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    type: object
                  caBundleRef:
                    description: 'No effect: the gateways trust only the authorities in their image.'
                    x-kubernetes-preserve-unknown-fields: true
                  dashboardEnabled:
                    description: 'No effect: run ceph dashboard set-rgw-credentials.'
                    x-kubernetes-preserve-unknown-fields: true
                  disableMultisiteSyncTraffic:
                    description: 'No effect: multisite is not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  externalRgwEndpoints:
                    description: 'Not supported: external gateways are not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  hostNetwork:
                    description: Overrides the cluster's `network`.
                    type: boolean
                  instances:
                    minimum: 0
                    type: integer
                  labels:
                    additionalProperties:
                      type: string
                    type: object
                  opsLogSidecar:
                    description: 'No effect: no sidecar runs.'
                    x-kubernetes-preserve-unknown-fields: true
                  placement:
                    description: As in Rook, the cluster's `placement.all` does not apply.
                    properties:
                      nodeAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                preference:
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
                                    matchFields:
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
                                  type: object
                                weight:
                                  maximum: 100
                                  minimum: 1
                                  type: integer
                              required:
                              - weight
                              - preference
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            properties:
                              nodeSelectorTerms:
                                items:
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
                                    matchFields:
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
                                  type: object
                                type: array
                            required:
                            - nodeSelectorTerms
                            type: object
                        type: object
                      podAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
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
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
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
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  maximum: 100
                                  minimum: 1
                                  type: integer
                              required:
                              - weight
                              - podAffinityTerm
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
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
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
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
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      podAntiAffinity:
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            items:
                              properties:
                                podAffinityTerm:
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
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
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
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  required:
                                  - topologyKey
                                  type: object
                                weight:
                                  maximum: 100
                                  minimum: 1
                                  type: integer
                              required:
                              - weight
                              - podAffinityTerm
                              type: object
                            type: array
                          requiredDuringSchedulingIgnoredDuringExecution:
                            items:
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
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                namespaceSelector:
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
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            type: array
                        type: object
                      tolerations:
                        items:
                          properties:
                            effect:
                              enum:
                              - ''
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                              type: string
                            key:
                              type: string
                            operator:
                              enum:
                              - ''
                              - Exists
                              - Equal
                              type: string
                            tolerationSeconds:
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                      topologySpreadConstraints:
                        items:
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
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                            maxSkew:
                              minimum: 1
                              type: integer
                            minDomains:
                              type: integer
                            nodeAffinityPolicy:
                              enum:
                              - ''
                              - Honor
                              - Ignore
                              type: string
                            nodeTaintsPolicy:
                              enum:
                              - ''
                              - Honor
                              - Ignore
                              type: string
                            topologyKey:
                              type: string
                            whenUnsatisfiable:
                              enum:
                              - DoNotSchedule
                              - ScheduleAnyway
                              type: string
                          required:
                          - maxSkew
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                    type: object
                  port:
                    description: For HTTP.
                    maximum: 65535
                    minimum: 0
                    type: integer
                  priorityClassName:
                    type: string
                  readAffinity:
                    description: 'No effect: reads go to the primary OSD.'
                    x-kubernetes-preserve-unknown-fields: true
                  resources:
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
                  rgwCommandFlags:
                    additionalProperties:
                      type: string
                    description: The same.
                    type: object
                  rgwConfig:
                    additionalProperties:
                      type: string
                    description: Options for these gateways. A change restarts them.
                    type: object
                  rgwConfigFromSecret:
                    additionalProperties:
                      properties:
                        key:
                          type: string
                        name:
                          type: string
                        optional:
                          type: boolean
                      required:
                      - name
                      - key
                      type: object
                    description: The same.
                    type: object
                  securePort:
                    description: For HTTPS.
                    maximum: 65535
                    minimum: 0
                    type: integer
                  service:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: '`service.beta.openshift.io/serving-cert-secret-name` stands in for `sslCertificateRef`.'
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  sslCertificateRef:
                    description: A Secret with `tls.crt` and `tls.key`, or with both in `cert`.
                    type: string
                  type:
                    description: 'No effect: it was retired after Rook 1.5.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-validations:
                - message: needs a port or a securePort
                  rule: self.?port.orValue(0) + self.?securePort.orValue(0) > 0
              healthCheck:
                properties:
                  bucket:
                    description: 'No effect: it was retired after Rook 1.10; no test bucket is written.'
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    description: 'No effect: it was retired after Rook 1.10; a busy gateway is not restarted.'
                    x-kubernetes-preserve-unknown-fields: true
                  readinessProbe:
                    properties:
                      disabled:
                        type: boolean
                      probe:
                        properties:
                          exec:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          failureThreshold:
                            type: integer
                          grpc:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          httpGet:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          initialDelaySeconds:
                            type: integer
                          periodSeconds:
                            type: integer
                          successThreshold:
                            type: integer
                          tcpSocket:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          terminationGracePeriodSeconds:
                            type: integer
                          timeoutSeconds:
                            type: integer
                        type: object
                    type: object
                  rgw:
                    description: 'No effect: it was retired after Rook 1.4.'
                    x-kubernetes-preserve-unknown-fields: true
                  startupProbe:
                    properties:
                      disabled:
                        type: boolean
                      probe:
                        properties:
                          exec:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          failureThreshold:
                            type: integer
                          grpc:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          httpGet:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          initialDelaySeconds:
                            type: integer
                          periodSeconds:
                            type: integer
                          successThreshold:
                            type: integer
                          tcpSocket:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          terminationGracePeriodSeconds:
                            type: integer
                          timeoutSeconds:
                            type: integer
                        type: object
                    type: object
                type: object
              hostNetwork:
                description: 'No effect: it was retired after Rook 1.9; write gateway.hostNetwork.'
                x-kubernetes-preserve-unknown-fields: true
              hosting:
                properties:
                  advertiseEndpoint:
                    description: What users and claims are told, in place of the Service.
                    properties:
                      dnsName:
                        pattern: ^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$
                        type: string
                      port:
                        maximum: 65535
                        minimum: 1
                        type: integer
                      useTls:
                        type: boolean
                    required:
                    - dnsName
                    - port
                    type: object
                  dnsNames:
                    description: For buckets as subdomains. Any other host name is then taken for a bucket's.
                    items:
                      type: string
                    type: array
                type: object
              metadataPool:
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
              preservePoolsOnDelete:
                description: '`delete` only stops its gateways.'
                type: boolean
              protocols:
                properties:
                  enableAPIs:
                    description: 'Default: all.'
                    items:
                      enum:
                      - s3
                      - s3website
                      - swift
                      - swift_auth
                      - admin
                      - sts
                      - iam
                      - notifications
                      type: string
                    type: array
                  s3:
                    properties:
                      authUseKeystone:
                        description: 'Not supported: Keystone is not set up for the gateways; give its options in gateway.rgwConfig.'
                        x-kubernetes-preserve-unknown-fields: true
                      enabled:
                        description: The older way to leave `s3` out of `enableAPIs`.
                        type: boolean
                    type: object
                  swift:
                    properties:
                      accountInUrl:
                        type: boolean
                      urlPrefix:
                        description: '`/` leaves no room for S3.'
                        type: string
                      versioningEnabled:
                        type: boolean
                    type: object
                type: object
              security:
                description: 'Not supported: key servers and TLS settings are not set up for the gateways; give their options in gateway.rgwConfig.'
                x-kubernetes-preserve-unknown-fields: true
              sharedPools:
                description: 'Not supported: shared pools are not implemented; give the store its own metadataPool and dataPool.'
                x-kubernetes-preserve-unknown-fields: true
              zone:
                description: 'Not supported: multisite is not implemented.'
                x-kubernetes-preserve-unknown-fields: true
            required:
            - metadataPool
            - dataPool
            - gateway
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
