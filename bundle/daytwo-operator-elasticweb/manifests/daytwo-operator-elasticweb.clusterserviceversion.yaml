---
# Written by make docs.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "elasticweb.daytwo.io/v1",
          "kind": "ElasticWeb",
          "metadata": {
            "name": "shop"
          },
          "spec": {
            "image": "tomcat:10.1",
            "port": 30080,
            "singlePodQPS": 500,
            "totalQPS": 800
          }
        }
      ]
    capabilities: Full Lifecycle
    categories: Application Runtime
    containerImage: registry.example.com/daytwo-operator:0.2.0
    description: Runs a web server sized for its load
  name: daytwo-operator-elasticweb.v0.2.0
spec:
  customresourcedefinitions:
    owned:
    - description: A ElasticWeb, reconciled by daytwo.operators.
      displayName: ElasticWeb
      kind: ElasticWeb
      name: elasticwebs.elasticweb.daytwo.io
      version: v1
  description: Runs a web server sized for its load, with the Ansible collection daytwo.operators.
  displayName: daytwo.operators for ElasticWeb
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
        serviceAccountName: daytwo-operator-elasticweb
      deployments:
      - label:
          app.kubernetes.io/name: daytwo-operator-elasticweb
          app.kubernetes.io/part-of: daytwo-operator
        name: daytwo-operator-elasticweb
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: daytwo-operator-elasticweb
          strategy:
            type: Recreate
          template:
            metadata:
              labels:
                app.kubernetes.io/name: daytwo-operator-elasticweb
                app.kubernetes.io/part-of: daytwo-operator
            spec:
              containers:
              - env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: KINDS
                  value: ElasticWeb
                - name: OPERATOR_NAME
                  value: daytwo-operator-elasticweb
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
              serviceAccountName: daytwo-operator-elasticweb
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
          - pods/log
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
          - ''
          resources:
          - secrets
          - services
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - apps
          resources:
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
          - elasticweb.daytwo.io
          resources:
          - elasticwebs
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - elasticweb.daytwo.io
          resources:
          - elasticwebs/status
          verbs:
          - patch
        serviceAccountName: daytwo-operator-elasticweb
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
  - elasticweb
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
    deploymentName: daytwo-operator-elasticweb
    failurePolicy: Ignore
    generateName: elasticweb.validate.daytwo.io
    rules:
    - apiGroups:
      - elasticweb.daytwo.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - elasticwebs
    sideEffects: None
    targetPort: 9443
    timeoutSeconds: 10
    type: ValidatingAdmissionWebhook
    webhookPath: /validate
