{{- define "head" }}
---
apiVersion: ceph.rook.io/v1
kind: {{ index . 0 }}
metadata: {name: {{ index . 1 }}, namespace: {{ index . 2 }}}
{{- end }}
{{- $namespace := .Release.Namespace }}
{{ include "head" (list "CephCluster" (.Values.clusterName | default $namespace) $namespace) }}
spec:
  cephVersion: {image: "{{ .Values.cephImage.repository }}:{{ .Values.cephImage.tag }}"}
{{ toYaml .Values.cephClusterSpec | indent 2 }}
{{- range $kind, $items := dict "CephBlockPool" .Values.cephBlockPools "CephFilesystem" .Values.cephFileSystems "CephObjectStore" .Values.cephObjectStores }}
{{- range $items }}
{{ include "head" (list $kind .name $namespace) }}
spec: {{ toJson .spec }}
{{- end }}
{{- end }}
