{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "meshops.metadata" (list . "" $monitoring.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "meshops.selector" . | nindent 6 }}
  endpoints:
    - { port: http, path: /metrics, interval: {{ $monitoring.serviceMonitor.interval }} }
{{- if .Values.workers }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "meshops.metadata" (list . "-workers" $monitoring.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "meshops.selector" . | nindent 6 }}
      app.kubernetes.io/component: worker
  podMetricsEndpoints:
    - { port: http, path: /metrics, interval: {{ $monitoring.serviceMonitor.interval }} }
{{- end }}
{{- end }}
{{- if $monitoring.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "meshops.metadata" (list . "" $monitoring.alerts.labels) | nindent 2 }}
spec:
  {{- /* A ServiceMonitor's job is named after the Service. */}}
  {{- $ours := printf "job=%q, namespace=%q" (include "meshops.name" .) .Release.Namespace }}
  {{- .Files.Get "files/alerts.yaml" | replace "job=\"meshops\"" $ours | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "meshops.metadata" (list . "-dashboard" $monitoring.dashboard.labels) | nindent 2 }}
data:
  meshops.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
