---
# Written by make docs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: daytwo-operator
      namespace: daytwo-system
    spec:
      template:
        spec:
          containers:
          - env:
            - name: WATCH_NAMESPACE
              value: daytwo-system
            name: operator
resources:
- ../tenants
- ../manager
- elasticweb.yaml
- ceph.yaml
- jaeger.yaml
- opsmanager.yaml
