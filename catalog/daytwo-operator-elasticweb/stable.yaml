---
# Written by make docs.
entries:
- name: daytwo-operator-elasticweb.v0.2.0
name: stable
package: daytwo-operator-elasticweb
schema: olm.channel
