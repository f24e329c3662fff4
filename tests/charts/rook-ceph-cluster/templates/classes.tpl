{{- range .Values.cephBlockPools }}
{{- if .storageClass.enabled }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .storageClass.name }}
  labels: {release: {{ $.Release.Name }}}
  annotations: {storageclass.kubernetes.io/is-default-class: "{{ eq .storageClass.isDefault true }}"}
provisioner: {{ $.Values.operatorNamespace }}.rbd.csi.ceph.com
parameters: {pool: {{ .name }}, clusterID: {{ $.Release.Namespace }}}
{{- end }}
{{- end }}
{{- range .Values.cephObjectStores }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: ceph-bucket}
provisioner: {{ $.Release.Namespace }}.ceph.rook.io/bucket
parameters: {objectStoreName: {{ .name }}, objectStoreNamespace: {{ $.Release.Namespace }}}
{{- end }}
