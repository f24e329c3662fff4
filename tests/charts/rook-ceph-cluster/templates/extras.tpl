{{- with .Values.ingress.dashboard.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: dashboard}
spec:
  rules: [{host: {{ quote .name }}}]
{{- end }}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: on-openshift}
data: {kubernetes: {{ quote .Capabilities.KubeVersion.Version }}}
{{- end }}
{{- if .Values.hooks }}
{{- range list "test" "post-delete" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ . }}
  annotations: {helm.sh/hook: {{ . }}}
{{- end }}
{{- end }}
