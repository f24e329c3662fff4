{{- if ne .Release.Namespace .Values.operatorNamespace }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: rook-ceph-osd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: for-the-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{kind: ServiceAccount, name: rook-ceph-system, namespace: {{ .Values.operatorNamespace }}}]
{{- end }}
