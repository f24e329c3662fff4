---
# Written by make docs.
entries:
- name: daytwo-operator-jaeger.v0.2.0
name: stable
package: daytwo-operator-jaeger
schema: olm.channel
