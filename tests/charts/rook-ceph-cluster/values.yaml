---
operatorNamespace: rook-ceph
cephImage: {repository: quay.io/ceph/ceph, tag: v18.2.7}
cephClusterSpec:
  dataDirHostPath: /var/lib/rook
  mon: {count: 3}
  logCollector: {enabled: true}
  storage: {useAllNodes: true, useAllDevices: true}
cephBlockPools:
  - name: ceph-blockpool
    spec: {replicated: {size: 3}}
    storageClass: {enabled: true, name: ceph-block, isDefault: true}
cephFileSystems:
  - name: ceph-filesystem
    spec:
      metadataPool: {replicated: {size: 3}}
      dataPools: [{name: data0, replicated: {size: 3}}]
      metadataServer: {activeCount: 1}
cephObjectStores:
  - name: ceph-objectstore
    spec:
      metadataPool: {replicated: {size: 3}}
      dataPool: {erasureCoded: {dataChunks: 2, codingChunks: 1}}
      gateway: {port: 80}
ingress:
  dashboard: {}
