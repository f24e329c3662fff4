---
apiVersion: ceph.rook.io/v1
kind: CephFilesystem
metadata:
  name: shared
  namespace: rook-ceph
spec:
  metadataPool:
    replicated:
      size: 3
  dataPools:
    - name: files
      replicated:
        size: 3
  metadataServer:
    activeCount: 1
    activeStandby: true
