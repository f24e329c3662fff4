---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-jaeger
    namespace: daytwo-system
  rules:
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
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-jaeger
    namespace: daytwo-system
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: daytwo-system-jaeger
  subjects:
  - kind: ServiceAccount
    name: daytwo-operator
    namespace: daytwo-system
kind: List
