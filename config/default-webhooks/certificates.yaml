---
# Written by make docs.
apiVersion: v1
items:
- apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-self-signed
    namespace: daytwo-system
  spec:
    selfSigned: {}
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-ca
    namespace: daytwo-system
  spec:
    commonName: daytwo-operator-ca
    duration: 87600h
    isCA: true
    issuerRef:
      kind: Issuer
      name: daytwo-operator-self-signed
    privateKey:
      algorithm: ECDSA
      size: 256
    secretName: daytwo-operator-ca
    secretTemplate:
      labels:
        app.kubernetes.io/part-of: daytwo-operator
- apiVersion: cert-manager.io/v1
  kind: Issuer
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-ca
    namespace: daytwo-system
  spec:
    ca:
      secretName: daytwo-operator-ca
- apiVersion: cert-manager.io/v1
  kind: Certificate
  metadata:
    labels:
      app.kubernetes.io/part-of: daytwo-operator
    name: daytwo-operator-tls
    namespace: daytwo-system
  spec:
    dnsNames:
    - daytwo-operator-webhook.daytwo-system.svc
    - daytwo-operator-metrics.daytwo-system.svc
    issuerRef:
      kind: Issuer
      name: daytwo-operator-ca
    privateKey:
      algorithm: ECDSA
      size: 256
    secretName: daytwo-operator-tls
    secretTemplate:
      labels:
        app.kubernetes.io/part-of: daytwo-operator
kind: List
