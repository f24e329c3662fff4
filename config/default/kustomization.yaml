---
# Written by make docs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../tenants
- ../manager
- elasticweb.yaml
- ceph.yaml
- jaeger.yaml
- opsmanager.yaml
