---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator
    namespace: daytwo-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-election
    namespace: daytwo-system
  rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - get
    - create
    - update
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-election
    namespace: daytwo-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: daytwo-operator-election
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-metrics
  rules:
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
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-metrics
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: daytwo-system-metrics
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/name: daytwo-operator
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-metrics
    namespace: daytwo-system
  spec:
    ports:
    - name: metrics
      port: 8383
      targetPort: metrics
    selector:
      app.kubernetes.io/name: daytwo-operator
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/name: daytwo-operator
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator
    namespace: daytwo-system
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/name: daytwo-operator
    strategy:
      type: Recreate
    template:
      metadata:
        labels:
          app.kubernetes.io/name: daytwo-operator
          app.kubernetes.io/part-of: daytwo-operator
      spec:
        containers:
        - env:
          - name: OPERATOR_NAME
            value: daytwo-operator
          - name: WATCH_NAMESPACE
            value: ''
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
        serviceAccountName: daytwo-operator
        terminationGracePeriodSeconds: 10
        volumes:
        - emptyDir: {}
          name: tmp
        - configMap:
            name: daytwo-operator
            optional: true
          name: settings
kind: List
