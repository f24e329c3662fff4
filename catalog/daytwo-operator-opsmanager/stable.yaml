---
# Written by make docs.
entries:
- name: daytwo-operator-opsmanager.v0.2.0
name: stable
package: daytwo-operator-opsmanager
schema: olm.channel
