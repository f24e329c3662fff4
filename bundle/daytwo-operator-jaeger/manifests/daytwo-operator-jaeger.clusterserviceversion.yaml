---
# Written by make docs.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "jaegertracing.io/v1",
          "kind": "Jaeger",
          "metadata": {
            "name": "traces"
          },
          "spec": {
            "version": "2.x",
            "query": {
              "serviceType": "NodePort",
              "nodePort": 30686
            }
          }
        },
        {
          "apiVersion": "daytwo.io/v1",
          "kind": "SidecarSweep",
          "metadata": {
            "name": "cluster"
          },
          "spec": {}
        }
      ]
    capabilities: Full Lifecycle
    categories: Logging & Tracing
    containerImage: registry.example.com/daytwo-operator:0.2.0
    description: Runs Jaeger and its sidecars
  name: daytwo-operator-jaeger.v0.2.0
spec:
  customresourcedefinitions:
    owned:
    - description: A Jaeger, reconciled by daytwo.operators.
      displayName: Jaeger
      kind: Jaeger
      name: jaegers.jaegertracing.io
      version: v1
    - description: A SidecarSweep, reconciled by daytwo.operators.
      displayName: SidecarSweep
      kind: SidecarSweep
      name: sidecarsweeps.daytwo.io
      version: v1
  description: Runs Jaeger and its sidecars, with the Ansible collection daytwo.operators. It owns the same CRDs as the Jaeger operator, so it cannot be installed beside that.
  displayName: daytwo.operators for Jaeger
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxZjRlNzkiLz48Y2lyY2xlIGN4PSIzMiIgY3k9IjMyIiByPSIxNCIgZmlsbD0iI2ZmZDE2NiIvPjwvc3ZnPg==
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - authentication.k8s.io
          resources:
          - tokenreviews
          verbs:
          - create
        - apiGroups:
          - authorization.k8s.io
          resources:
          - subjectaccessreviews
          verbs:
          - create
        serviceAccountName: daytwo-operator-jaeger
      deployments:
      - label:
          app.kubernetes.io/name: daytwo-operator-jaeger
          app.kubernetes.io/part-of: daytwo-operator
        name: daytwo-operator-jaeger
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: daytwo-operator-jaeger
          strategy:
            type: Recreate
          template:
            metadata:
              labels:
                app.kubernetes.io/name: daytwo-operator-jaeger
                app.kubernetes.io/part-of: daytwo-operator
            spec:
              containers:
              - env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: KINDS
                  value: Jaeger,SidecarSweep
                - name: OPERATOR_NAME
                  value: daytwo-operator-jaeger
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: registry.example.com/daytwo-operator:0.2.0
                livenessProbe:
                  httpGet:
                    path: /healthz
                    port: health
                  periodSeconds: 20
                  timeoutSeconds: 5
                name: operator
                ports:
                - containerPort: 8383
                  name: metrics
                - containerPort: 6789
                  name: health
                - containerPort: 9443
                  name: webhook
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 3
                  timeoutSeconds: 3
                resources:
                  limits:
                    memory: 1536Mi
                  requests:
                    cpu: 200m
                    memory: 384Mi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
                  readOnlyRootFilesystem: true
                volumeMounts:
                - mountPath: /tmp
                  name: tmp
                - mountPath: /etc/daytwo
                  name: settings
                  readOnly: true
              enableServiceLinks: false
              securityContext:
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              serviceAccountName: daytwo-operator-jaeger
              terminationGracePeriodSeconds: 10
              volumes:
              - emptyDir: {}
                name: tmp
              - configMap:
                  name: daytwo-operator
                  optional: true
                name: settings
      permissions:
      - rules:
        - apiGroups:
          - ''
          resources:
          - configmaps
          - secrets
          - serviceaccounts
          - services
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - ''
          resources:
          - events
          verbs:
          - create
          - get
          - list
          - patch
        - apiGroups:
          - ''
          resources:
          - namespaces
          verbs:
          - get
          - list
        - apiGroups:
          - ''
          resources:
          - persistentvolumeclaims
          - pods/log
          - pods/proxy
          verbs:
          - get
        - apiGroups:
          - ''
          resources:
          - pods
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - apps
          resources:
          - daemonsets
          - deployments
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - autoscaling
          resources:
          - horizontalpodautoscalers
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - batch
          resources:
          - cronjobs
          - jobs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - bitnami.com
          resources:
          - sealedsecrets
          verbs:
          - list
        - apiGroups:
          - cert-manager.io
          resources:
          - certificates
          verbs:
          - list
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - create
          - delete
          - get
          - list
          - update
        - apiGroups:
          - daytwo.io
          resources:
          - sidecarsweeps
          verbs:
          - create
          - get
          - list
          - update
          - watch
        - apiGroups:
          - daytwo.io
          resources:
          - sidecarsweeps/status
          verbs:
          - patch
        - apiGroups:
          - elasticsearch.k8s.elastic.co
          resources:
          - elasticsearches
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - external-secrets.io
          resources:
          - externalsecrets
          verbs:
          - list
        - apiGroups:
          - jaegertracing.io
          resources:
          - jaegers
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - jaegertracing.io
          resources:
          - jaegers/status
          verbs:
          - patch
        - apiGroups:
          - kafka.strimzi.io
          resources:
          - kafkanodepools
          - kafkas
          - kafkausers
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - logging.openshift.io
          resources:
          - elasticsearches
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - networking.k8s.io
          resources:
          - ingresses
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - route.openshift.io
          resources:
          - routes
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - route.openshift.io
          resources:
          - routes/custom-host
          verbs:
          - create
          - update
        serviceAccountName: daytwo-operator-jaeger
    strategy: deployment
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: true
    type: SingleNamespace
  - supported: true
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - ansible
  - jaeger
  maturity: alpha
  minKubeVersion: 1.30.0
  provider:
    name: The daytwo.operators contributors
  relatedImages:
  - image: registry.example.com/daytwo-operator:0.2.0
    name: operator
  version: 0.2.0
  webhookdefinitions:
  - admissionReviewVersions:
    - v1
    containerPort: 443
    deploymentName: daytwo-operator-jaeger
    failurePolicy: Ignore
    generateName: jaeger.validate.daytwo.io
    rules:
    - apiGroups:
      - jaegertracing.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - jaegers
    sideEffects: None
    targetPort: 9443
    timeoutSeconds: 10
    type: ValidatingAdmissionWebhook
    webhookPath: /validate
  - admissionReviewVersions:
    - v1
    containerPort: 443
    deploymentName: daytwo-operator-jaeger
    failurePolicy: Ignore
    generateName: jaeger.inject.daytwo.io
    objectSelector:
      matchExpressions:
      - key: daytwo.io/kind
        operator: NotIn
        values:
        - CephCluster
        - CephBlockPool
        - CephFilesystem
        - CephFilesystemSubVolumeGroup
        - CephObjectStore
        - CephObjectStoreUser
        - CephClient
        - ObjectBucketClaim
        - Jaeger
      - key: app.kubernetes.io/part-of
        operator: NotIn
        values:
        - daytwo-operator
    rules:
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - deployments
    sideEffects: None
    targetPort: 9443
    timeoutSeconds: 5
    type: MutatingAdmissionWebhook
    webhookPath: /inject
