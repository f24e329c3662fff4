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
          - name: operator
            volumeMounts:
            - mountPath: /tmp/k8s-webhook-server/serving-certs
              name: webhook-cert
              readOnly: true
          volumes:
          - name: webhook-cert
            secret:
              secretName: daytwo-operator-tls
resources:
- ../namespaced
- certificates.yaml
- webhooks.yaml
