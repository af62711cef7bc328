{{/* Helm limits a release's name to 53 characters, so with the suffix it is still a valid name for a Service. */}}
{{- define "meshops.name" -}}
{{ .Release.Name | replace "." "-" }}{{ if not (contains "meshops" .Release.Name) }}-meshops{{ end }}
{{- end }}

{{- define "meshops.selector" -}}
app.kubernetes.io/name: meshops
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "meshops.controllerSelector" -}}
{{ include "meshops.selector" . }}
app.kubernetes.io/component: controller
{{- end }}

{{/* Takes the root, a suffix for the name, and further labels. */}}
{{- define "meshops.metadata" -}}
{{- $root := index . 0 -}}
name: {{ include "meshops.name" $root }}{{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "meshops.selector" $root | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  {{- with index . 2 }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* Takes a flag and its value, and gives an item of args unless the value is empty. Kubernetes reads $$ as $. */}}
{{- define "meshops.flag" -}}
{{- with index . 1 }}
- {{ printf "--%s=%s" (index $ 0) . | replace "$" "$$" | quote }}
{{- end }}
{{- end }}

{{/* Takes a variable's name, a Secret's name and a key, and gives an item of env unless the Secret's name is empty. */}}
{{- define "meshops.secretEnv" -}}
{{- with index . 1 }}
- name: {{ index $ 0 }}
  valueFrom:
    secretKeyRef: { name: {{ quote . }}, key: {{ index $ 2 }} }
{{- end }}
{{- end }}
