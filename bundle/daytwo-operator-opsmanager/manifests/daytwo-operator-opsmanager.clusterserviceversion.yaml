---
# Written by make docs.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "mongodb.com/v1",
          "kind": "MongoDBOpsManager",
          "metadata": {
            "name": "ops-manager"
          },
          "spec": {
            "version": "8.0.12",
            "replicas": 1,
            "adminCredentials": "ops-manager-admin",
            "configuration": {
              "mms.fromEmailAddr": "ops-manager@example.com"
            },
            "applicationDatabase": {
              "version": "8.0.23-ent",
              "members": 3
            },
            "backup": {
              "enabled": false
            }
          }
        }
      ]
    capabilities: Full Lifecycle
    categories: Database
    containerImage: registry.example.com/daytwo-operator:0.2.0
    description: Runs MongoDB Ops Manager
  name: daytwo-operator-opsmanager.v0.2.0
spec:
  customresourcedefinitions:
    owned:
    - description: A MongoDBOpsManager, reconciled by daytwo.operators.
      displayName: MongoDBOpsManager
      kind: MongoDBOpsManager
      name: opsmanagers.mongodb.com
      version: v1
  description: Runs MongoDB Ops Manager, with the Ansible collection daytwo.operators. It owns the same CRDs as MongoDB's operator, so it cannot be installed beside that.
  displayName: daytwo.operators for Ops Manager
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
        serviceAccountName: daytwo-operator-opsmanager
      deployments:
      - label:
          app.kubernetes.io/name: daytwo-operator-opsmanager
          app.kubernetes.io/part-of: daytwo-operator
        name: daytwo-operator-opsmanager
        spec:
          replicas: 1
          selector:
            matchLabels:
              app.kubernetes.io/name: daytwo-operator-opsmanager
          strategy:
            type: Recreate
          template:
            metadata:
              labels:
                app.kubernetes.io/name: daytwo-operator-opsmanager
                app.kubernetes.io/part-of: daytwo-operator
            spec:
              containers:
              - env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: KINDS
                  value: MongoDBOpsManager
                - name: OPERATOR_NAME
                  value: daytwo-operator-opsmanager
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
              serviceAccountName: daytwo-operator-opsmanager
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
          - pods/log
          verbs:
          - get
        - apiGroups:
          - ''
          resources:
          - persistentvolumeclaims
          verbs:
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - ''
          resources:
          - pods
          verbs:
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - ''
          resources:
          - pods/exec
          - pods/portforward
          verbs:
          - create
          - get
        - apiGroups:
          - ''
          resources:
          - serviceaccounts
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - apps
          resources:
          - statefulsets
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
          - external-secrets.io
          resources:
          - externalsecrets
          verbs:
          - list
        - apiGroups:
          - mongodb.com
          resources:
          - mongodb
          - mongodbusers
          verbs:
          - get
          - list
        - apiGroups:
          - mongodb.com
          resources:
          - opsmanagers
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - mongodb.com
          resources:
          - opsmanagers/status
          verbs:
          - patch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - rolebindings
          - roles
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        serviceAccountName: daytwo-operator-opsmanager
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
  - opsmanager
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
    deploymentName: daytwo-operator-opsmanager
    failurePolicy: Ignore
    generateName: opsmanager.validate.daytwo.io
    rules:
    - apiGroups:
      - mongodb.com
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - opsmanagers
    sideEffects: None
    targetPort: 9443
    timeoutSeconds: 10
    type: ValidatingAdmissionWebhook
    webhookPath: /validate
