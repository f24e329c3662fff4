---
# Written by make docs.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    app.kubernetes.io/part-of: daytwo-operator
  name: cephclusters.ceph.rook.io
spec:
  group: ceph.rook.io
  names:
    categories:
    - daytwo
    kind: CephCluster
    plural: cephclusters
    shortNames:
    - ceph
    singular: cephcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.ceph.health
      name: Health
      type: string
    - jsonPath: .status.osdsUp
      name: OSDs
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
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: By component, `dashboard` or `clusterMetadata`.
                type: object
              cephConfig:
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: Options by section. One that is dropped is reset.
                type: object
              cephConfigFromSecret:
                additionalProperties:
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
                  type: object
                description: Wins over `cephConfig`.
                type: object
              cephVersion:
                properties:
                  allowUnsupported:
                    description: Run a release outside the supported table.
                    type: boolean
                  image:
                    description: An upstream Ceph image. Its version is read from it, not from its tag.
                    pattern: ^[A-Za-z0-9\[][A-Za-z0-9._:/@\[\]-]*$
                    type: string
                  imagePullPolicy:
                    description: Default `IfNotPresent`.
                    enum:
                    - ''
                    - IfNotPresent
                    - Always
                    - Never
                    type: string
                  name:
                    description: 'No effect: it was retired after Rook 1.0; the release is read from the image.'
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - image
                type: object
              cleanupPolicy:
                properties:
                  allowUninstallWithVolumes:
                    description: 'No effect: deleting a cluster that has pools takes confirm_delete.'
                    x-kubernetes-preserve-unknown-fields: true
                  confirmation:
                    description: '`delete` wipes disks, folders and keys.'
                    enum:
                    - ''
                    - yes-really-destroy-data
                    type: string
                  deleteDataDirOnHosts:
                    description: 'No effect: it was retired after Rook 1.3; write confirmation.'
                    x-kubernetes-preserve-unknown-fields: true
                  sanitizeDisks:
                    properties:
                      dataSource:
                        enum:
                        - ''
                        - zero
                        - random
                        type: string
                      iteration:
                        minimum: 1
                        type: integer
                      method:
                        description: Only what marks a disk as an OSD, or every byte.
                        enum:
                        - ''
                        - quick
                        - complete
                        type: string
                    type: object
                  wipeDevicesFromOtherClusters:
                    description: A selected disk with another cluster's OSD is wiped and used, once `confirm_wipe` names it.
                    type: boolean
                type: object
              continueUpgradeAfterChecksEvenIfNotHealthy:
                description: Go on when `ok-to-stop` says no, and when placement groups are not active or not clean.
                type: boolean
              crashCollector:
                properties:
                  daysToRetain:
                    description: 'Default: Ceph''s year.'
                    minimum: 0
                    type: integer
                  disable:
                    description: Do not hand daemons' crash reports to `ceph crash`.
                    type: boolean
                type: object
              csi:
                properties:
                  cephfs:
                    properties:
                      fuseMountOptions:
                        description: Separated by commas.
                        type: string
                      kernelMountOptions:
                        description: Separated by commas. `ms_mode` is added where Ceph needs it.
                        type: string
                    type: object
                  kubeletDirPath:
                    description: The kubelet's folder, if it is not the distribution's usual one. This field is not Rook's.
                    pattern: ^$|^(/\S+)?$
                    type: string
                  readAffinity:
                    properties:
                      crushLocationLabels:
                        description: 'Default: the host name and the topology labels.'
                        items:
                          type: string
                        type: array
                      enabled:
                        description: Clients read from the nearest OSD. It needs kernel 5.8.
                        type: boolean
                    type: object
                  skipDrivers:
                    description: Deploy no driver. This field is not Rook's.
                    type: boolean
                  skipUserCreation:
                    description: Make no Ceph users and Secrets for the drivers.
                    type: boolean
                type: object
              dashboard:
                properties:
                  enabled:
                    description: The user is `admin`, its password in `rook-ceph-dashboard-password`.
                    type: boolean
                  port:
                    description: Default 8443 with TLS, else 7000.
                    maximum: 65535
                    minimum: 0
                    type: integer
                  prometheusEndpoint:
                    type: string
                  prometheusEndpointSSLVerify:
                    description: Check that endpoint's certificate. Rook's default is false.
                    type: boolean
                  ssl:
                    description: With a self-signed certificate, unless Ceph has one.
                    type: boolean
                  urlPrefix:
                    type: string
                type: object
              dataDirHostPath:
                description: Monitors' data. It cannot change.
                pattern: ^$|^/\S+$
                type: string
              disruptionManagement:
                properties:
                  machineDisruptionBudgetNamespace:
                    description: 'No effect: retired upstream.'
                    x-kubernetes-preserve-unknown-fields: true
                  manageMachineDisruptionBudgets:
                    description: 'No effect: retired upstream.'
                    x-kubernetes-preserve-unknown-fields: true
                  managePodBudgets:
                    description: Budgets that pace a drain, for every type of daemon.
                    type: boolean
                  osdMaintenanceTimeout:
                    description: Minutes for which `ceph_heal` holds noout on a drained node.
                    minimum: 0
                    type: integer
                  pgHealthCheckTimeout:
                    description: 'No effect: retired upstream.'
                    x-kubernetes-preserve-unknown-fields: true
                  pgHealthyRegex:
                    description: 'No effect: a drain goes on when every placement group is active and has all its copies.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              driveGroups:
                description: 'No effect: it was retired after Rook 1.5; it selects no disk, and storage does.'
                x-kubernetes-preserve-unknown-fields: true
              external:
                description: 'Not supported: external clusters are not implemented.'
                x-kubernetes-preserve-unknown-fields: true
              healthCheck:
                properties:
                  daemonHealth:
                    properties:
                      mon:
                        properties:
                          disabled:
                            description: Never replace a monitor.
                            type: boolean
                          interval:
                            description: 'No effect: health is checked when ceph_heal runs.'
                            x-kubernetes-preserve-unknown-fields: true
                          timeout:
                            description: How long one may be out before `ceph_heal` replaces it.
                            pattern: ^$|^(0|([0-9]{1,18}(\.[0-9]{1,9})?(ms|[hms]))+)$
                            type: string
                        type: object
                      osd:
                        description: 'No effect: health is checked when ceph_heal runs.'
                        x-kubernetes-preserve-unknown-fields: true
                      status:
                        description: 'No effect: health is checked when ceph_heal runs.'
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  livenessProbe:
                    additionalProperties:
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
                    description: For `mon`, `mgr` and `osd`.
                    type: object
                  muteHealthWarning:
                    additionalProperties:
                      properties:
                        policy:
                          enum:
                          - mute
                          - unmute
                          type: string
                      required:
                      - policy
                      type: object
                    description: By health code.
                    type: object
                  startupProbe:
                    additionalProperties:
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
                    description: The same.
                    type: object
                type: object
              labels:
                additionalProperties:
                  additionalProperties:
                    type: string
                  type: object
                description: By component.
                type: object
              logCollector:
                description: 'No effect: daemons log to their pods'' output.'
                x-kubernetes-preserve-unknown-fields: true
              mgr:
                properties:
                  allowMultiplePerNode:
                    description: Pod network only.
                    type: boolean
                  count:
                    description: One is active, the rest stand by. Zero means 1.
                    maximum: 5
                    minimum: 0
                    type: integer
                  hostNetwork:
                    description: Overrides `network` for managers.
                    type: boolean
                  modules:
                    description: A module that is not listed is left as it is.
                    items:
                      properties:
                        enabled:
                          description: For `balancer`, whether it balances.
                          type: boolean
                        name:
                          pattern: ^[a-z0-9_]+$
                          type: string
                        settings:
                          properties:
                            balancerMode:
                              description: For `balancer`. The read modes need Ceph 19, and shut out clients older than Reef.
                              enum:
                              - ''
                              - crush-compat
                              - upmap
                              - read
                              - upmap-read
                              type: string
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                type: object
              mon:
                properties:
                  allowMultiplePerNode:
                    description: Pod network only.
                    type: boolean
                  count:
                    description: Zero means 3.
                    maximum: 9
                    minimum: 0
                    type: integer
                  externalMonIDs:
                    description: 'Not supported: external monitors are not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  failureDomainLabel:
                    description: A node label to spread monitors over, before the zone.
                    type: string
                  floatingMon:
                    description: 'Not supported: floating monitors are not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  preferredCount:
                    description: 'No effect: it was retired after Rook 1.0; count says how many run.'
                    x-kubernetes-preserve-unknown-fields: true
                  stretchCluster:
                    description: 'Not supported: stretch clusters are not implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  volumeClaimTemplate:
                    description: Each monitor keeps its store on a claim like this, by default of 10Gi.
                    properties:
                      apiVersion:
                        description: 'No effect: it was retired after Rook 1.13.'
                        x-kubernetes-preserve-unknown-fields: true
                      kind:
                        description: 'No effect: it was retired after Rook 1.13.'
                        x-kubernetes-preserve-unknown-fields: true
                      metadata:
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            type: object
                          finalizers:
                            description: 'No effect: it is not passed on.'
                            x-kubernetes-preserve-unknown-fields: true
                          labels:
                            additionalProperties:
                              type: string
                            type: object
                          name:
                            description: 'No effect: each claim has the name of its monitor''s Deployment.'
                            x-kubernetes-preserve-unknown-fields: true
                          namespace:
                            description: 'No effect: claims are in the cluster''s namespace.'
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      spec:
                        properties:
                          accessModes:
                            items:
                              enum:
                              - ReadWriteOnce
                              - ReadWriteOncePod
                              type: string
                            type: array
                          dataSource:
                            description: 'Not supported: a new monitor starts on a blank volume; remove it.'
                            x-kubernetes-preserve-unknown-fields: true
                          dataSourceRef:
                            description: 'Not supported: a new monitor starts on a blank volume; remove it.'
                            x-kubernetes-preserve-unknown-fields: true
                          resources:
                            properties:
                              claims:
                                description: 'No effect: it was retired after Rook 1.13.'
                                x-kubernetes-preserve-unknown-fields: true
                              limits:
                                additionalProperties:
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                          selector:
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
                          storageClassName:
                            type: string
                          volumeAttributesClassName:
                            type: string
                          volumeMode:
                            enum:
                            - ''
                            - Filesystem
                            type: string
                          volumeName:
                            description: 'Not supported: each monitor needs a volume of its own; use a selector.'
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      status:
                        description: 'No effect: it was retired after Rook 1.13.'
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  zones:
                    description: 'Not supported: monitors are not assigned to named zones; use failureDomainLabel and placement.mon.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              monitoring:
                properties:
                  createPrometheusRules:
                    description: 'No effect: only Rook''s Helm chart reads it, and enabled brings the alert rules.'
                    x-kubernetes-preserve-unknown-fields: true
                  enabled:
                    description: A ServiceMonitor and alert rules, for the Prometheus operator.
                    type: boolean
                  exporter:
                    description: 'No effect: no exporter runs; the manager serves the metrics.'
                    x-kubernetes-preserve-unknown-fields: true
                  externalMgrEndpoints:
                    description: 'No effect: it is for external clusters.'
                    x-kubernetes-preserve-unknown-fields: true
                  externalMgrPrometheusPort:
                    description: 'No effect: it is for external clusters.'
                    x-kubernetes-preserve-unknown-fields: true
                  interval:
                    description: Between scrapes.
                    pattern: ^$|^([0-9]+(ms|[hms]))+$
                    type: string
                  metricsDisabled:
                    description: Turns off the manager's Prometheus endpoint.
                    type: boolean
                  port:
                    description: Default 9283.
                    maximum: 65535
                    minimum: 0
                    type: integer
                  rulesNamespace:
                    description: 'No effect: it was retired after Rook 1.8; the rules are in the cluster''s namespace.'
                    x-kubernetes-preserve-unknown-fields: true
                  rulesNamespaceOverride:
                    description: 'No effect: only Rook''s Helm chart reads it.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              network:
                properties:
                  addressRanges:
                    properties:
                      cluster:
                        description: Networks for replication. Host network only.
                        items:
                          type: string
                        type: array
                      public:
                        description: Networks for clients' traffic. Host network only.
                        items:
                          type: string
                        type: array
                    type: object
                  connections:
                    properties:
                      compression:
                        description: Compress traffic between OSDs. Implies `requireMsgr2`.
                        properties:
                          enabled:
                            type: boolean
                        type: object
                      encryption:
                        description: Encrypt everything on the wire. Implies `requireMsgr2`.
                        properties:
                          enabled:
                            type: boolean
                        type: object
                      requireMsgr2:
                        description: Listen with protocol 2 only.
                        type: boolean
                    type: object
                  dualStack:
                    description: 'No effect: daemons listen on IPv4 alone.'
                    x-kubernetes-preserve-unknown-fields: true
                  hostNetwork:
                    description: 'The older way to say `provider: host`.'
                    type: boolean
                  ipFamily:
                    description: 'Not supported: only IPv4 is implemented.'
                    x-kubernetes-preserve-unknown-fields: true
                  multiClusterService:
                    description: 'Not supported: Services are not exported to other clusters.'
                    x-kubernetes-preserve-unknown-fields: true
                  ports:
                    description: 'No effect: it was retired after Rook 1.0.'
                    x-kubernetes-preserve-unknown-fields: true
                  provider:
                    description: '`host`, or empty for the pod network.'
                    enum:
                    - ''
                    - host
                    - multus
                    type: string
                  selectors:
                    description: 'No effect: it is read only with provider: multus.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              placement:
                additionalProperties:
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
                description: By component.
                type: object
              priorityClassNames:
                additionalProperties:
                  type: string
                description: By component.
                type: object
              rbdMirroring:
                description: 'No effect: it was retired after Rook 1.3; no mirroring daemon runs.'
                x-kubernetes-preserve-unknown-fields: true
              removeOSDsIfOutAndSafeToRemove:
                description: '`ceph_heal` purges OSDs that are down, out and safe to destroy.'
                type: boolean
              resources:
                additionalProperties:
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
                description: By component, or `osd-<device class>`.
                type: object
              security:
                properties:
                  cephx:
                    properties:
                      allowedCiphers:
                        description: The key types that Ceph accepts. A type is withdrawn only once no key has it.
                        items:
                          enum:
                          - aes
                          - aes256k
                          type: string
                        type: array
                      csi:
                        properties:
                          keepPriorKeyCountMax:
                            description: Earlier keys to keep. One that a connected client uses is kept in any case.
                            maximum: 10
                            minimum: 0
                            type: integer
                          keyGeneration:
                            maximum: 4294967295
                            minimum: 0
                            type: integer
                          keyRotationPolicy:
                            description: With `KeyGeneration`, the keys are rotated whenever `keyGeneration` rises.
                            enum:
                            - ''
                            - Disabled
                            - KeyGeneration
                            type: string
                          keyType:
                            description: Default `aes`, which kernels before 7.0 need, and of which Ceph warns.
                            enum:
                            - ''
                            - aes
                            - aes256k
                            type: string
                        type: object
                      daemon:
                        description: The daemons' keys, and the administrator's.
                        properties:
                          keyGeneration:
                            maximum: 4294967295
                            minimum: 0
                            type: integer
                          keyRotationPolicy:
                            description: With `KeyGeneration`, the keys are rotated whenever `keyGeneration` rises.
                            enum:
                            - ''
                            - Disabled
                            - KeyGeneration
                            type: string
                          keyType:
                            description: Daemons get the best type that Ceph knows.
                            enum:
                            - ''
                            - aes
                            - aes256k
                            type: string
                        type: object
                      rbdMirrorPeer:
                        description: 'No effect: mirroring is not implemented.'
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  keyRotation:
                    description: 'No effect: the keys of encrypted disks are not rotated.'
                    x-kubernetes-preserve-unknown-fields: true
                  kms:
                    description: 'Not supported: a key management service is not implemented; without it, the disks'' keys are kept in Secrets.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              skipUpgradeChecks:
                description: Restart daemons with no health gate and no `ok-to-stop`.
                type: boolean
              storage:
                properties:
                  allowDeviceClassUpdate:
                    description: Let a changed `deviceClass` reach existing OSDs.
                    type: boolean
                  allowOsdCrushWeightUpdate:
                    description: Raise the weight of an OSD whose claim has grown.
                    type: boolean
                  backfillFullRatio:
                    description: Usage at which backfill stops.
                    maximum: 1
                    minimum: 0
                    type: number
                  config:
                    description: A key that is like none of these gives a warning.
                    properties:
                      crushRoot:
                        description: 'Not supported: OSDs go under the root ''default''; set pools apart with deviceClass.'
                        x-kubernetes-preserve-unknown-fields: true
                      databaseSizeMB:
                        description: Each OSD's share of the `metadataDevice`; else equal parts of it.
                        x-kubernetes-int-or-string: true
                      deviceClass:
                        description: CRUSH device class; else hdd, ssd or nvme.
                        pattern: ^$|^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        type: string
                      encryptedDevice:
                        description: Encrypt new OSDs with dm-crypt.
                        x-kubernetes-preserve-unknown-fields: true
                      initialWeight:
                        description: 'Not supported: a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig.'
                        x-kubernetes-preserve-unknown-fields: true
                      journalSizeMB:
                        description: 'No effect: it was retired after Rook 1.11; BlueStore has no journal.'
                        x-kubernetes-preserve-unknown-fields: true
                      metadataDevice:
                        description: A faster disk, partition or logical volume for the databases of new OSDs.
                        type: string
                      osdsPerDevice:
                        description: How many OSDs share each new disk, in equal parts.
                        x-kubernetes-int-or-string: true
                      primaryAffinity:
                        description: 'No effect: run ceph osd primary-affinity once the OSD exists.'
                        x-kubernetes-preserve-unknown-fields: true
                      storeType:
                        description: 'No effect: it was retired after Rook 1.5; every OSD is BlueStore.'
                        x-kubernetes-preserve-unknown-fields: true
                      walSizeMB:
                        description: 'No effect: Rook does not use it either; the log lies with the database, on the metadataDevice.'
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  deviceFilter:
                    description: A regular expression for disks' short names. POSIX classes work.
                    type: string
                  devicePathFilter:
                    description: A regular expression for any of a disk's paths.
                    type: string
                  devices:
                    description: Disks by name. They win over the filters.
                    items:
                      properties:
                        config:
                          properties:
                            crushRoot:
                              description: 'Not supported: OSDs go under the root ''default''; set pools apart with deviceClass.'
                              x-kubernetes-preserve-unknown-fields: true
                            databaseSizeMB:
                              description: Each OSD's share of the `metadataDevice`; else equal parts of it.
                              x-kubernetes-int-or-string: true
                            deviceClass:
                              description: CRUSH device class; else hdd, ssd or nvme.
                              pattern: ^$|^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            encryptedDevice:
                              description: Encrypt new OSDs with dm-crypt.
                              x-kubernetes-preserve-unknown-fields: true
                            initialWeight:
                              description: 'Not supported: a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig.'
                              x-kubernetes-preserve-unknown-fields: true
                            journalSizeMB:
                              description: 'No effect: it was retired after Rook 1.11; BlueStore has no journal.'
                              x-kubernetes-preserve-unknown-fields: true
                            metadataDevice:
                              description: A faster disk, partition or logical volume for the databases of new OSDs.
                              type: string
                            osdsPerDevice:
                              description: How many OSDs share each new disk, in equal parts.
                              x-kubernetes-int-or-string: true
                            primaryAffinity:
                              description: 'No effect: run ceph osd primary-affinity once the OSD exists.'
                              x-kubernetes-preserve-unknown-fields: true
                            storeType:
                              description: 'No effect: it was retired after Rook 1.5; every OSD is BlueStore.'
                              x-kubernetes-preserve-unknown-fields: true
                            walSizeMB:
                              description: 'No effect: Rook does not use it either; the log lies with the database, on the metadataDevice.'
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        fullPath:
                          description: 'Not supported: Rook now passes over this spelling; write fullpath.'
                          x-kubernetes-preserve-unknown-fields: true
                        fullpath:
                          description: The same, and it wins over `name`.
                          type: string
                        name:
                          description: 'A disk, partition, multipath disk or logical volume: `sdb`, `/dev/disk/by-id/...` or `/dev/vg/lv`.'
                          type: string
                      type: object
                    type: array
                  directories:
                    description: 'No effect: it was retired after Rook 1.2; an OSD needs a disk or a partition, and these folders get none.'
                    x-kubernetes-preserve-unknown-fields: true
                  disruptionManagement:
                    description: 'No effect: it was retired after Rook 1.5; it belongs beside storage, not in it.'
                    x-kubernetes-preserve-unknown-fields: true
                  flappingRestartIntervalHours:
                    description: 'No effect: Kubernetes restarts a flapping OSD with its usual back-off.'
                    x-kubernetes-preserve-unknown-fields: true
                  fullRatio:
                    description: Usage at which writes stop.
                    maximum: 1
                    minimum: 0
                    type: number
                  location:
                    description: 'No effect: it was retired after Rook 1.1; a node''s place in CRUSH comes from its topology labels.'
                    x-kubernetes-preserve-unknown-fields: true
                  migration:
                    description: 'No effect: OSDs are never rebuilt in place.'
                    x-kubernetes-preserve-unknown-fields: true
                  nearFullRatio:
                    description: Usage at which Ceph warns.
                    maximum: 1
                    minimum: 0
                    type: number
                  nodeCount:
                    description: 'No effect: it was retired after Rook 1.5.'
                    x-kubernetes-preserve-unknown-fields: true
                  nodes:
                    description: A node that selects no disks itself takes the cluster's selection.
                    items:
                      properties:
                        config:
                          description: A key that is like none of these gives a warning.
                          properties:
                            crushRoot:
                              description: 'Not supported: OSDs go under the root ''default''; set pools apart with deviceClass.'
                              x-kubernetes-preserve-unknown-fields: true
                            databaseSizeMB:
                              description: Each OSD's share of the `metadataDevice`; else equal parts of it.
                              x-kubernetes-int-or-string: true
                            deviceClass:
                              description: CRUSH device class; else hdd, ssd or nvme.
                              pattern: ^$|^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            encryptedDevice:
                              description: Encrypt new OSDs with dm-crypt.
                              x-kubernetes-preserve-unknown-fields: true
                            initialWeight:
                              description: 'Not supported: a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig.'
                              x-kubernetes-preserve-unknown-fields: true
                            journalSizeMB:
                              description: 'No effect: it was retired after Rook 1.11; BlueStore has no journal.'
                              x-kubernetes-preserve-unknown-fields: true
                            metadataDevice:
                              description: A faster disk, partition or logical volume for the databases of new OSDs.
                              type: string
                            osdsPerDevice:
                              description: How many OSDs share each new disk, in equal parts.
                              x-kubernetes-int-or-string: true
                            primaryAffinity:
                              description: 'No effect: run ceph osd primary-affinity once the OSD exists.'
                              x-kubernetes-preserve-unknown-fields: true
                            storeType:
                              description: 'No effect: it was retired after Rook 1.5; every OSD is BlueStore.'
                              x-kubernetes-preserve-unknown-fields: true
                            walSizeMB:
                              description: 'No effect: Rook does not use it either; the log lies with the database, on the metadataDevice.'
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        deviceFilter:
                          description: A regular expression for disks' short names. POSIX classes work.
                          type: string
                        devicePathFilter:
                          description: A regular expression for any of a disk's paths.
                          type: string
                        devices:
                          description: Disks by name. They win over the filters.
                          items:
                            properties:
                              config:
                                properties:
                                  crushRoot:
                                    description: 'Not supported: OSDs go under the root ''default''; set pools apart with deviceClass.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  databaseSizeMB:
                                    description: Each OSD's share of the `metadataDevice`; else equal parts of it.
                                    x-kubernetes-int-or-string: true
                                  deviceClass:
                                    description: CRUSH device class; else hdd, ssd or nvme.
                                    pattern: ^$|^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                    type: string
                                  encryptedDevice:
                                    description: Encrypt new OSDs with dm-crypt.
                                    x-kubernetes-preserve-unknown-fields: true
                                  initialWeight:
                                    description: 'Not supported: a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  journalSizeMB:
                                    description: 'No effect: it was retired after Rook 1.11; BlueStore has no journal.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  metadataDevice:
                                    description: A faster disk, partition or logical volume for the databases of new OSDs.
                                    type: string
                                  osdsPerDevice:
                                    description: How many OSDs share each new disk, in equal parts.
                                    x-kubernetes-int-or-string: true
                                  primaryAffinity:
                                    description: 'No effect: run ceph osd primary-affinity once the OSD exists.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  storeType:
                                    description: 'No effect: it was retired after Rook 1.5; every OSD is BlueStore.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  walSizeMB:
                                    description: 'No effect: Rook does not use it either; the log lies with the database, on the metadataDevice.'
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              fullPath:
                                description: 'Not supported: Rook now passes over this spelling; write fullpath.'
                                x-kubernetes-preserve-unknown-fields: true
                              fullpath:
                                description: The same, and it wins over `name`.
                                type: string
                              name:
                                description: 'A disk, partition, multipath disk or logical volume: `sdb`, `/dev/disk/by-id/...` or `/dev/vg/lv`.'
                                type: string
                            type: object
                          type: array
                        directories:
                          description: 'No effect: it was retired after Rook 1.2; an OSD needs a disk or a partition, and these folders get none.'
                          x-kubernetes-preserve-unknown-fields: true
                        location:
                          description: 'No effect: it was retired after Rook 1.1; a node''s place in CRUSH comes from its topology labels.'
                          x-kubernetes-preserve-unknown-fields: true
                        name:
                          description: The node's name or its `kubernetes.io/hostname` label.
                          type: string
                        resources:
                          description: For this node's OSDs, in place of `resources.osd`.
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
                        useAllDevices:
                          description: Every blank whole disk.
                          type: boolean
                        volumeClaimTemplates:
                          description: 'No effect: Rook does not use it either; OSDs on claims come from storageClassDeviceSets.'
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - name
                      type: object
                    type: array
                  onlyApplyOSDPlacement:
                    description: Leave `placement.all` out for OSDs.
                    type: boolean
                  osdMaxUpdatesInParallel:
                    description: The most OSDs that restart together.
                    minimum: 1
                    type: integer
                  scheduleAlways:
                    description: 'No effect: a node that is cordoned or down gets its OSDs from a later run.'
                    x-kubernetes-preserve-unknown-fields: true
                  storageClassDeviceSets:
                    description: OSDs on block volume claims.
                    items:
                      properties:
                        config:
                          description: 'No effect: Rook does not use it either.'
                          x-kubernetes-preserve-unknown-fields: true
                        count:
                          description: How many OSDs.
                          maximum: 10000
                          minimum: 0
                          type: integer
                        encrypted:
                          description: Encrypt new OSDs with dm-crypt. Each one's key is in a Secret.
                          type: boolean
                        name:
                          description: Its claims are `<name>-data-<index>`, with `-` for any dot.
                          pattern: ^[a-z0-9]([-a-z0-9.]{0,48}[a-z0-9])?$
                          type: string
                        placement:
                          description: Added to `placement.osd`.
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
                        portable:
                          description: The volume can move between nodes, so each OSD is its own host in CRUSH.
                          type: boolean
                        preparePlacement:
                          description: For the Jobs, which decide where a volume is made.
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
                        resources:
                          description: In place of `resources.osd`.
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
                        schedulerName:
                          description: The scheduler for its pods.
                          type: string
                        tuneDeviceClass:
                          description: Slow down recovery and trimming, for slow volumes.
                          type: boolean
                        tuneFastDeviceClass:
                          description: 'No effect: set the options for fast volumes in cephConfig.'
                          x-kubernetes-preserve-unknown-fields: true
                        tuneSlowDeviceClass:
                          description: 'No effect: an early example had this name, but Rook reads tuneDeviceClass.'
                          x-kubernetes-preserve-unknown-fields: true
                        volumeClaimTemplates:
                          description: 'One of any name, or `data` with `metadata` or `wal`, each with `volumeMode: Block`. The annotation `crushDeviceClass` on the one for data sets the class.'
                          items:
                            properties:
                              apiVersion:
                                description: 'No effect: it was retired after Rook 1.13.'
                                x-kubernetes-preserve-unknown-fields: true
                              kind:
                                description: 'No effect: it was retired after Rook 1.13.'
                                x-kubernetes-preserve-unknown-fields: true
                              metadata:
                                properties:
                                  annotations:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  finalizers:
                                    description: 'No effect: it is not passed on.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  labels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  name:
                                    type: string
                                  namespace:
                                    description: 'No effect: claims are in the cluster''s namespace.'
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                              spec:
                                properties:
                                  accessModes:
                                    items:
                                      enum:
                                      - ReadWriteOnce
                                      - ReadWriteOncePod
                                      type: string
                                    type: array
                                  dataSource:
                                    description: 'Not supported: an OSD starts on a blank volume; remove it.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  dataSourceRef:
                                    description: 'Not supported: an OSD starts on a blank volume; remove it.'
                                    x-kubernetes-preserve-unknown-fields: true
                                  resources:
                                    properties:
                                      claims:
                                        description: 'No effect: it was retired after Rook 1.13.'
                                        x-kubernetes-preserve-unknown-fields: true
                                      limits:
                                        description: 'No effect: a claim''s size is its request.'
                                        x-kubernetes-preserve-unknown-fields: true
                                      requests:
                                        additionalProperties:
                                          x-kubernetes-int-or-string: true
                                        type: object
                                    required:
                                    - requests
                                    type: object
                                  selector:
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
                                  storageClassName:
                                    type: string
                                  volumeAttributesClassName:
                                    type: string
                                  volumeMode:
                                    enum:
                                    - Block
                                    type: string
                                  volumeName:
                                    type: string
                                required:
                                - resources
                                - volumeMode
                                type: object
                              status:
                                description: 'No effect: it was retired after Rook 1.13.'
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - spec
                            type: object
                          type: array
                      required:
                      - name
                      - count
                      - volumeClaimTemplates
                      type: object
                    type: array
                  store:
                    description: 'Not supported: only BlueStore is implemented; write type: bluestore.'
                    x-kubernetes-preserve-unknown-fields: true
                  topologyAware:
                    description: 'No effect: it was retired after Rook 1.1; a node''s place in CRUSH comes from its topology labels.'
                    x-kubernetes-preserve-unknown-fields: true
                  useAllDevices:
                    description: Every blank whole disk.
                    type: boolean
                  useAllNodes:
                    description: Every node that the OSD placement allows.
                    type: boolean
                  volumeClaimTemplates:
                    description: 'No effect: Rook does not use it either; OSDs on claims come from storageClassDeviceSets.'
                    x-kubernetes-preserve-unknown-fields: true
                  volumeSources:
                    description: 'No effect: it was retired after Rook 1.6; OSDs on claims come from storageClassDeviceSets.'
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              upgradeOSDRequiresHealthyPGs:
                description: Wait for clean placement groups between OSDs, not just active ones.
                type: boolean
              waitTimeoutForHealthyOSDInMinutes:
                description: 'No effect: wait_timeout bounds every wait.'
                x-kubernetes-preserve-unknown-fields: true
            required:
            - cephVersion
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
