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
        },
        {
          "apiVersion": "ceph.rook.io/v1",
          "kind": "CephCluster",
          "metadata": {
            "name": "rook-ceph"
          },
          "spec": {
            "cephVersion": {
              "image": "quay.io/ceph/ceph:v18.2.7"
            },
            "network": {
              "provider": "host"
            },
            "mon": {
              "count": 3
            },
            "dashboard": {
              "enabled": true,
              "ssl": true
            },
            "storage": {
              "devices": [
                {
                  "name": "sdb"
                }
              ],
              "nodes": [
                {
                  "name": "node-1"
                },
                {
                  "name": "node-2"
                },
                {
                  "name": "node-3"
                }
              ]
            }
          }
        },
        {
          "apiVersion": "ceph.rook.io/v1",
          "kind": "CephBlockPool",
          "metadata": {
            "name": "replicapool"
          },
          "spec": {
            "replicated": {
              "size": 3
            }
          }
        },
        {
          "apiVersion": "ceph.rook.io/v1",
          "kind": "CephObjectStore",
          "metadata": {
            "name": "my-store"
          },
          "spec": {
            "metadataPool": {
              "replicated": {
                "size": 3
              }
            },
            "dataPool": {
              "replicated": {
                "size": 3
              }
            },
            "gateway": {
              "port": 80
            }
          }
        },
        {
          "apiVersion": "objectbucket.io/v1alpha1",
          "kind": "ObjectBucketClaim",
          "metadata": {
            "name": "photos"
          },
          "spec": {
            "storageClassName": "ceph-bucket",
            "generateBucketName": "photos",
            "additionalConfig": {
              "maxSize": "1G"
            }
          }
        },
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
        },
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
    categories: Storage,Database,Logging & Tracing
    containerImage: registry.example.com/daytwo-operator:0.1.0
    description: The work of Kubernetes operators, done by Ansible, with a true plan and safe resumption
  name: daytwo-operator.v0.1.0
spec:
  customresourcedefinitions:
    owned:
    - description: A ElasticWeb, reconciled by daytwo.operators.
      displayName: ElasticWeb
      kind: ElasticWeb
      name: elasticwebs.elasticweb.daytwo.io
      version: v1
    - description: A CephCluster, reconciled by daytwo.operators.
      displayName: CephCluster
      kind: CephCluster
      name: cephclusters.ceph.rook.io
      version: v1
    - description: A CephBlockPool, reconciled by daytwo.operators.
      displayName: CephBlockPool
      kind: CephBlockPool
      name: cephblockpools.ceph.rook.io
      version: v1
    - description: A CephFilesystem, reconciled by daytwo.operators.
      displayName: CephFilesystem
      kind: CephFilesystem
      name: cephfilesystems.ceph.rook.io
      version: v1
    - description: A CephFilesystemSubVolumeGroup, reconciled by daytwo.operators.
      displayName: CephFilesystemSubVolumeGroup
      kind: CephFilesystemSubVolumeGroup
      name: cephfilesystemsubvolumegroups.ceph.rook.io
      version: v1
    - description: A CephObjectStore, reconciled by daytwo.operators.
      displayName: CephObjectStore
      kind: CephObjectStore
      name: cephobjectstores.ceph.rook.io
      version: v1
    - description: A CephObjectStoreUser, reconciled by daytwo.operators.
      displayName: CephObjectStoreUser
      kind: CephObjectStoreUser
      name: cephobjectstoreusers.ceph.rook.io
      version: v1
    - description: A CephClient, reconciled by daytwo.operators.
      displayName: CephClient
      kind: CephClient
      name: cephclients.ceph.rook.io
      version: v1
    - description: A ObjectBucketClaim, reconciled by daytwo.operators.
      displayName: ObjectBucketClaim
      kind: ObjectBucketClaim
      name: objectbucketclaims.objectbucket.io
      version: v1alpha1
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
    - description: A MongoDBOpsManager, reconciled by daytwo.operators.
      displayName: MongoDBOpsManager
      kind: MongoDBOpsManager
      name: opsmanagers.mongodb.com
      version: v1
  description: The work of Kubernetes operators, done by Ansible, with a true plan and safe resumption. It serves the kinds of Rook, Jaeger and MongoDB Ops Manager, so it cannot be installed beside their operators.
  displayName: daytwo.operators
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCA2NCA2NCI+PHJlY3Qgd2lkdGg9IjY0IiBoZWlnaHQ9IjY0IiByeD0iMTIiIGZpbGw9IiMxZjRlNzkiLz48Y2lyY2xlIGN4PSIzMiIgY3k9IjMyIiByPSIxNCIgZmlsbD0iI2ZmZDE2NiIvPjwvc3ZnPg==
    mediatype: image/svg+xml
  install:
    spec:
      clusterPermissions:
      - rules:
        - apiGroups:
          - ''
          resources:
          - events
          verbs:
          - create
          - patch
        - apiGroups:
          - ''
          resources:
          - nodes
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - ''
          resources:
          - persistentvolumeclaims
          verbs:
          - get
          - list
          - update
          - watch
        - apiGroups:
          - ''
          resources:
          - persistentvolumeclaims/status
          verbs:
          - patch
        - apiGroups:
          - ''
          resources:
          - persistentvolumes
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - rbac.authorization.k8s.io
          resources:
          - clusterrolebindings
          - clusterroles
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - snapshot.storage.k8s.io
          resources:
          - volumesnapshotclasses
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - snapshot.storage.k8s.io
          resources:
          - volumesnapshotcontents
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - snapshot.storage.k8s.io
          resources:
          - volumesnapshotcontents/status
          verbs:
          - patch
          - update
        - apiGroups:
          - snapshot.storage.k8s.io
          resources:
          - volumesnapshots
          verbs:
          - get
          - list
          - update
          - watch
        - apiGroups:
          - storage.k8s.io
          resources:
          - csidrivers
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - storage.k8s.io
          resources:
          - csinodes
          - storageclasses
          - volumeattributesclasses
          verbs:
          - get
          - list
          - watch
        - apiGroups:
          - storage.k8s.io
          resources:
          - volumeattachments
          verbs:
          - get
          - list
          - patch
          - watch
        - apiGroups:
          - storage.k8s.io
          resources:
          - volumeattachments/status
          verbs:
          - patch
        serviceAccountName: daytwo-operator
      deployments:
      - name: daytwo-operator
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
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: POD_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.namespace
                image: registry.example.com/daytwo-operator:0.1.0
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
                readinessProbe:
                  httpGet:
                    path: /readyz
                    port: health
                  periodSeconds: 3
                  timeoutSeconds: 3
                resources:
                  limits:
                    memory: 768Mi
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
          verbs:
          - create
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
          - pods/log
          - pods/proxy
          verbs:
          - get
        - apiGroups:
          - apps
          resources:
          - daemonsets
          - deployments
          - statefulsets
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
          - jobs
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - bitnami.com
          resources:
          - sealedsecrets
          verbs:
          - list
        - apiGroups:
          - ceph.rook.io
          resources:
          - cephblockpools
          - cephclients
          - cephclusters
          - cephfilesystems
          - cephfilesystemsubvolumegroups
          - cephobjectstores
          - cephobjectstoreusers
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - ceph.rook.io
          resources:
          - cephblockpools/status
          - cephclients/status
          - cephclusters/status
          - cephfilesystems/status
          - cephfilesystemsubvolumegroups/status
          - cephobjectstores/status
          - cephobjectstoreusers/status
          verbs:
          - patch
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
          - update
        - apiGroups:
          - csi.ceph.io
          resources:
          - cephconnections
          - clientprofiles
          verbs:
          - create
          - delete
          - get
          - list
          - patch
        - apiGroups:
          - csi.ceph.io
          resources:
          - drivers
          verbs:
          - list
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
          - monitoring.coreos.com
          resources:
          - prometheusrules
          - servicemonitors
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
          - objectbucket.io
          resources:
          - objectbucketclaims
          verbs:
          - get
          - list
          - patch
          - update
          - watch
        - apiGroups:
          - objectbucket.io
          resources:
          - objectbucketclaims/status
          verbs:
          - patch
        - apiGroups:
          - policy
          resources:
          - poddisruptionbudgets
          verbs:
          - create
          - delete
          - get
          - list
          - patch
          - watch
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
        serviceAccountName: daytwo-operator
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
  - ceph
  - jaeger
  - mongodb
  maturity: alpha
  minKubeVersion: 1.30.0
  provider:
    name: The daytwo.operators contributors
  relatedImages:
  - image: registry.example.com/daytwo-operator:0.1.0
    name: operator
  version: 0.1.0
