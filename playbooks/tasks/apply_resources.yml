---
- name: Ceph
  ansible.builtin.include_tasks: ceph_cluster.yml
  when: "'CephCluster' in daytwo_run.kinds"

- name: Ceph's storage services
  ansible.builtin.include_tasks: ceph_services.yml
  when: daytwo_run.kinds | difference(['CephCluster']) | select('match', 'Ceph|ObjectBucket') | list | length > 0

- name: Ceph's CSI drivers
  ansible.builtin.import_role:
    name: daytwo.operators.ceph_csi_drivers
    rolespec_validate: false
  when: "'CephCluster' in daytwo_run.kinds or daytwo_run.object_kinds | intersect(['StorageClass', 'VolumeSnapshotClass']) | length > 0"

# A Deployment or Namespace may ask for a sidecar, or no longer ask.
- name: Jaeger
  ansible.builtin.include_tasks: jaeger.yml
  when: "'Jaeger' in daytwo_run.kinds or 'Deployment' in daytwo_run.object_kinds or 'Namespace' in daytwo_run.object_kinds"

- name: Ops Manager
  ansible.builtin.include_tasks: opsmanager.yml
  when: "'MongoDBOpsManager' in daytwo_run.kinds"

- name: ElasticWeb
  ansible.builtin.import_role:
    name: daytwo.operators.elasticweb
    rolespec_validate: false
  when: "'ElasticWeb' in daytwo_run.kinds"
