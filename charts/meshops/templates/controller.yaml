{{- define "meshops.controllerArgs" -}}
- controller
{{- include "meshops.sourceArgs" . }}
{{- include "meshops.flag" (list "selector" .Values.meshSelector) }}
{{- include "meshops.secretArgs" (list . .Values.secrets.existing) }}
- --lease={{ include "meshops.name" . }}
- --lease-duration={{ .Values.leaseDuration }}
- --interval={{ .Values.interval }}
- --log-level={{ .Values.logLevel }}
- --listen=0.0.0.0:9464
{{- include "meshops.flag" (list "page-url" .Values.pageUrl) }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- define "meshops.controllerEnv" -}}
{{- include "meshops.sourceEnv" . }}
{{- include "meshops.secretEnv" (list "MESHOPS_WEBHOOK_SECRET" .Values.webhook.secret "secret") }}
{{- include "meshops.secretEnv" (list "MESHOPS_NOTIFY_URL" .Values.secrets.notifySecret "url") }}
{{- include "meshops.secretEnv" (list "MESHOPS_PAGE_TOKEN" .Values.secrets.pageTokenSecret "token") }}
{{- end -}}

apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "meshops.metadata" (list . "" nil) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "meshops.controllerSelector" . | nindent 6 }}
  template:
    {{- include "meshops.pod" (dict
      "root" .
      "container" "controller"
      "account" (include "meshops.name" .)
      "needsApi" true
      "spread" true
      "labels" (include "meshops.controllerSelector" .)
      "args" (include "meshops.controllerArgs" .)
      "env" (include "meshops.controllerEnv" .)
      "volumes" (include "meshops.sourceVolumes" (list . .Values.secrets.existing) | fromYaml)
      "resources" .Values.resources
    ) | nindent 4 }}
