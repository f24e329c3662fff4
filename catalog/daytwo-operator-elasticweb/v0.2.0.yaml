---
# Written by make docs.
image: registry.example.com/daytwo-operator-elasticweb-bundle:0.2.0
name: daytwo-operator-elasticweb.v0.2.0
package: daytwo-operator-elasticweb
properties:
- type: olm.package
  value:
    packageName: daytwo-operator-elasticweb
    version: 0.2.0
- type: olm.gvk
  value:
    group: elasticweb.daytwo.io
    kind: ElasticWeb
    version: v1
- type: olm.csv.metadata
  value:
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
          }
        ]
      capabilities: Full Lifecycle
      categories: Application Runtime
      containerImage: registry.example.com/daytwo-operator:0.2.0
      description: Runs a web server sized for its load
    crdDescriptions:
      owned:
      - description: A ElasticWeb, reconciled by daytwo.operators.
        displayName: ElasticWeb
        kind: ElasticWeb
        name: elasticwebs.elasticweb.daytwo.io
        version: v1
    description: Runs a web server sized for its load, with the Ansible collection daytwo.operators.
    displayName: daytwo.operators for ElasticWeb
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
    - elasticweb
    maturity: alpha
    minKubeVersion: 1.30.0
    provider:
      name: The daytwo.operators contributors
relatedImages:
- image: registry.example.com/daytwo-operator-elasticweb-bundle:0.2.0
  name: ''
- image: registry.example.com/daytwo-operator:0.2.0
  name: operator
schema: olm.bundle
