---
# Written by make docs.
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: daytwo-operator-ceph
    app.kubernetes.io/part-of: daytwo-operator
  name: daytwo-operator-ceph-metrics
spec:
  ports:
  - name: metrics
    port: 8383
    targetPort: metrics
  selector:
    app.kubernetes.io/name: daytwo-operator-ceph
