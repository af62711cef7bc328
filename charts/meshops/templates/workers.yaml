{{- define "meshops.workerArgs" -}}
{{- $root := index . 0 -}}
{{- $worker := index . 1 -}}
- worker
- --name={{ $worker.name }}
{{- with default $root.Values.url $worker.url }}
{{- include "meshops.flag" (list "url" .) }}
{{- include "meshops.flag" (list "username" $worker.username) }}
{{- else }}
{{- include "meshops.sourceArgs" $root }}
{{- end }}
- --interval={{ $root.Values.interval }}
- --log-level={{ $root.Values.logLevel }}
{{- if $worker.filesClaim }}
- --files-dir=/files
{{- end }}
{{- range $worker.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- range .Values.workers }}
{{- $readsSource := not (or .url $.Values.url) }}
{{- $env := print
  (ternary (include "meshops.sourceEnv" $) "" $readsSource)
  (include "meshops.secretEnv" (list "MESHOPS_SECRET_UV_PASSWORD" .passwordSecret "password"))
  (include "meshops.secretEnv" (list "MESHOPS_JOIN_SECRET" .joinSecret "secret"))
}}
{{- $labels := printf "%s\napp.kubernetes.io/component: worker\nmeshops.dev/worker: %q" (include "meshops.selector" $) .name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "meshops.metadata" (list $ (eq .name "meshops-worker" | ternary "-worker" (print "-worker-" .name)) nil) | nindent 2 }}
spec:
  # A hub must never see two beacons of one name.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  template:
    {{- include "meshops.pod" (dict
      "root" $
      "container" "worker"
      "account" (print (include "meshops.name" $) "-worker")
      "needsApi" (and $readsSource (eq $.Values.source.type "kubernetes"))
      "labels" $labels
      "args" (include "meshops.workerArgs" (list $ .))
      "env" $env
      "volumes" (ternary (include "meshops.sourceVolumes" $) "" $readsSource | fromYaml)
      "filesClaim" .filesClaim
      "resources" (default $.Values.resources .resources)
    ) | nindent 4 }}
{{- end }}
