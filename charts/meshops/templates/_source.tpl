{{/* What a pod needs to read the manifests and their secrets. The controller and the workers share it. */}}

{{- define "meshops.sourceArgs" -}}
{{- $git := .Values.source.git }}
{{- if eq .Values.source.type "kubernetes" }}
- --kubernetes
{{- else if eq .Values.source.type "configMap" }}
- --file=/etc/meshops/manifests
{{- else }}
{{- include "meshops.flag" (list "git" $git.url) }}
{{- include "meshops.flag" (list "ref" $git.ref) }}
{{- include "meshops.flag" (list "path" $git.path) }}
{{- include "meshops.flag" (list "git-username" $git.username) }}
{{- if $git.sshSecret }}
- --git-ssh-key=/etc/meshops/ssh/identity
- --git-known-hosts=/etc/meshops/ssh/known_hosts
{{- end }}
{{- if $git.signersSecret }}
- --allowed-signers=/etc/meshops/signers/allowed_signers
{{- end }}
{{- end }}
{{- include "meshops.flag" (list "url" .Values.url) }}
{{- include "meshops.flag" (list "selector" .Values.meshSelector) }}
{{- range $name, $value := .Values.vars }}
{{- /* As JSON, or a large number would be written with an exponent. */}}
{{- include "meshops.flag" (list "var" (printf "%s=%s" $name (ternary (toString $value) (toJson $value) (kindIs "string" $value)))) }}
{{- end }}
{{- if .Values.secrets.existing }}
- --secrets-dir=/etc/meshops/secrets
{{- end }}
{{- if .Values.secrets.ageKeySecret }}
- --age-key=/etc/meshops/age/age.key
{{- end }}
{{- end }}

{{- define "meshops.sourceEnv" -}}
{{- include "meshops.secretEnv" (list "MESHOPS_GIT_TOKEN" .Values.source.git.tokenSecret "token") }}
{{- end }}

{{/* By folder under /etc/meshops. ssh accepts a key that its group can read, as long as root owns it. */}}
{{- define "meshops.sourceVolumes" -}}
{{- with .Values.source.configMap }}
manifests:
  configMap: { name: {{ quote . }} }
{{- end }}
{{- with .Values.secrets.existing }}
secrets:
  projected:
    defaultMode: 0440
    sources:
      {{- range . }}
      - secret: { name: {{ quote . }} }
      {{- end }}
{{- end }}
{{- $git := .Values.source.git }}
{{- range $folder, $secret := dict "ssh" $git.sshSecret "signers" $git.signersSecret "age" .Values.secrets.ageKeySecret }}
{{- if $secret }}
{{ $folder }}:
  secret: { secretName: {{ quote $secret }}, defaultMode: 0440 }
{{- end }}
{{- end }}
{{- end }}
