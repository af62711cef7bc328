{{/* Takes the root, the worker, whether it reads the source, and the names of its Secrets. */}}
{{- define "meshops.workerArgs" -}}
{{- $root := index . 0 -}}
{{- $worker := index . 1 -}}
- worker
- --name={{ $worker.name }}
{{- if index . 2 }}
{{- include "meshops.sourceArgs" $root }}
{{- include "meshops.extraSourceArgs" $root }}
{{- include "meshops.flag" (ternary (list "selector" $root.Values.meshSelector) (list "mesh" $worker.mesh) (empty $worker.mesh)) }}
{{- include "meshops.secretArgs" (list $root (index . 3)) }}
{{- else }}
{{- include "meshops.flag" (list "url" $worker.url) }}
{{- end }}
{{- if or $worker.url $root.Values.url }}
{{- include "meshops.flag" (list "username" $worker.username) }}
{{- end }}
- --interval={{ $root.Values.interval }}
- --log-level={{ $root.Values.logLevel }}
- --listen=0.0.0.0:9464
{{- if $worker.filesClaim }}
- --files-dir=/files
{{- end }}
{{- if $worker.modules }}
- --modules-dir=/etc/meshops/modules
{{- end }}
{{- range $worker.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{- range .Values.workers }}
{{- /* --url goes with manifests only where it stands for their Mesh, as the chart's own url does. */}}
{{- $readsSource := eq (default $.Values.url .url) $.Values.url }}
{{- if and (not $readsSource) (or .secrets .mesh .modules) }}
{{- fail (printf "the worker %s has a url of its own, so it reads no manifests and has no use for secrets, mesh or modules. Leave url out" .name) }}
{{- end }}
{{- $secrets := concat $.Values.secrets.existing (default list .secrets) | uniq }}
{{- $volumes := ternary (include "meshops.sourceVolumes" (list $ $secrets)) "" $readsSource | fromYaml }}
{{- with .modules }}
{{- $_ := set $volumes "modules" (deepCopy .) }}
{{- end }}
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
      "args" (include "meshops.workerArgs" (list $ . $readsSource $secrets))
      "env" $env
      "volumes" $volumes
      "filesClaim" .filesClaim
      "resources" (default $.Values.resources .resources)
    ) | nindent 4 }}
{{- end }}
