---
# Written by make docs.
image: registry.example.com/daytwo-operator-opsmanager-bundle:0.2.0
name: daytwo-operator-opsmanager.v0.2.0
package: daytwo-operator-opsmanager
properties:
- type: olm.package
  value:
    packageName: daytwo-operator-opsmanager
    version: 0.2.0
- type: olm.gvk
  value:
    group: mongodb.com
    kind: MongoDBOpsManager
    version: v1
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
          {
            "apiVersion": "mongodb.com/v1",
            "kind": "MongoDBOpsManager",
            "metadata": {
              "name": "ops-manager"
            },
            "spec": {
              "version": "8.0.12",
              "replicas": 1,
              "adminCredentials": "ops-manager-admin",
              "configuration": {
                "mms.fromEmailAddr": "ops-manager@example.com"
              },
              "applicationDatabase": {
                "version": "8.0.23-ent",
                "members": 3
              },
              "backup": {
                "enabled": false
              }
            }
          }
        ]
      capabilities: Full Lifecycle
      categories: Database
      containerImage: registry.example.com/daytwo-operator:0.2.0
      description: Runs MongoDB Ops Manager
    crdDescriptions:
      owned:
      - description: A MongoDBOpsManager, reconciled by daytwo.operators.
        displayName: MongoDBOpsManager
        kind: MongoDBOpsManager
        name: opsmanagers.mongodb.com
        version: v1
    description: Runs MongoDB Ops Manager, with the Ansible collection daytwo.operators. It owns the same CRDs as MongoDB's operator, so it cannot be installed beside that.
    displayName: daytwo.operators for Ops Manager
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
    - opsmanager
    maturity: alpha
    minKubeVersion: 1.30.0
    provider:
      name: The daytwo.operators contributors
relatedImages:
- image: registry.example.com/daytwo-operator-opsmanager-bundle:0.2.0
  name: ''
- image: registry.example.com/daytwo-operator:0.2.0
  name: operator
schema: olm.bundle
