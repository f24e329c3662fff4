---
# Written by make docs.
entries:
- name: daytwo-operator-ceph.v0.2.0
name: stable
package: daytwo-operator-ceph
schema: olm.channel
