---
# This package stays in the catalog, since OLM resolves nothing in a namespace where a Subscription has lost its package.
schema: olm.deprecations
package: daytwo-operator
entries:
  - reference:
      schema: olm.package
    message: >-
      This package gets no more releases. Move to daytwo-operator-ceph, daytwo-operator-elasticweb,
      daytwo-operator-jaeger or daytwo-operator-opsmanager, as docs/operator/packages.md describes.
