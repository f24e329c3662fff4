---
# Written by make docs.
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: daytwo-operator-elasticweb
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-elasticweb-metrics
spec:
  ports:
  - name: metrics
    port: 8383
    targetPort: metrics
  selector:
    app.kubernetes.io/name: daytwo-operator-elasticweb
