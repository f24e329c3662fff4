---
# Written by make docs.
image: registry.example.com/daytwo-operator-jaeger-bundle:0.2.0
name: daytwo-operator-jaeger.v0.2.0
package: daytwo-operator-jaeger
properties:
- type: olm.package
  value:
    packageName: daytwo-operator-jaeger
    version: 0.2.0
- type: olm.gvk
  value:
    group: jaegertracing.io
    kind: Jaeger
    version: v1
- type: olm.gvk
  value:
    group: daytwo.io
    kind: SidecarSweep
    version: v1
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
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
          }
        ]
      capabilities: Full Lifecycle
      categories: Logging & Tracing
      containerImage: registry.example.com/daytwo-operator:0.2.0
      description: Runs Jaeger and its sidecars
    crdDescriptions:
      owned:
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
    description: Runs Jaeger and its sidecars, with the Ansible collection daytwo.operators. It owns the same CRDs as the Jaeger operator, so it cannot be installed beside that.
    displayName: daytwo.operators for Jaeger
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
    - jaeger
    maturity: alpha
    minKubeVersion: 1.30.0
    provider:
      name: The daytwo.operators contributors
relatedImages:
- image: registry.example.com/daytwo-operator-jaeger-bundle:0.2.0
  name: ''
- image: registry.example.com/daytwo-operator:0.2.0
  name: operator
schema: olm.bundle
