---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/name: daytwo-operator
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-webhook
    namespace: daytwo-system
  spec:
    ports:
    - name: webhook
      port: 443
      targetPort: webhook
    selector:
      app.kubernetes.io/name: daytwo-operator
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata:
    annotations:
      cert-manager.io/inject-ca-from: daytwo-system/daytwo-operator-tls
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-admission
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: daytwo-operator-webhook
        namespace: daytwo-system
        path: /validate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations || object.metadata.?labels != oldObject.metadata.?labels
      name: changed
    name: validate.daytwo.io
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
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephclusters
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephblockpools
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephfilesystems
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephfilesystemsubvolumegroups
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephobjectstores
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephobjectstoreusers
    - apiGroups:
      - ceph.rook.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - cephclients
    - apiGroups:
      - objectbucket.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - objectbucketclaims
    - apiGroups:
      - jaegertracing.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - jaegers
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
    timeoutSeconds: 10
- apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata:
    annotations:
      cert-manager.io/inject-ca-from: daytwo-system/daytwo-operator-tls
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-system-admission
  webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: daytwo-operator-webhook
        namespace: daytwo-system
        path: /inject
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.operation == 'CREATE' || object.?spec != oldObject.?spec || object.metadata.?annotations != oldObject.metadata.?annotations || object.metadata.?labels != oldObject.metadata.?labels
      name: changed
    name: inject.daytwo.io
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
    timeoutSeconds: 5
kind: List
