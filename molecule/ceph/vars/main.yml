---
manifests: "{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/examples/ceph/cluster.yaml"
confirm_delete: CephCluster/rook-ceph/rook-ceph
