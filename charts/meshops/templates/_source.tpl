{{/* What a pod needs to read the manifests and their secrets. The controller and the workers share it. */}}

{{/* Which manifests are read, whom they must be signed by, and their variables. */}}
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
{{- range $name, $value := .Values.vars }}
{{- /* As JSON, or a large number would be written with an exponent. */}}
{{- include "meshops.flag" (list "var" (printf "%s=%s" $name (ternary (toString $value) (toJson $value) (kindIs "string" $value)))) }}
{{- end }}
{{- end }}

{{/* Those of the controller's extraArgs that do the same, each written as --flag=value or as two items. */}}
{{- define "meshops.extraSourceArgs" -}}
{{- $isValue := false }}
{{- range .Values.extraArgs }}
{{- if or $isValue (regexMatch "^--(var|ref|path|allowed-signers|gpg-keys|git-username|git-ssh-key|git-known-hosts)(=|$)" .) }}
- {{ quote . }}
{{- $isValue = not (or $isValue (contains "=" .)) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root, and the names of the Secrets whose keys manifests can use. */}}
{{- define "meshops.secretArgs" -}}
{{- if index . 1 }}
- --secrets-dir=/etc/meshops/secrets
{{- end }}
{{- if (index . 0).Values.secrets.ageKeySecret }}
- --age-key=/etc/meshops/age/age.key
{{- end }}
{{- end }}

{{- define "meshops.sourceEnv" -}}
{{- include "meshops.secretEnv" (list "MESHOPS_GIT_TOKEN" .Values.source.git.tokenSecret "token") }}
{{- end }}

{{/*
By folder under /etc/meshops. Takes the same as meshops.secretArgs. Each is mounted whole, with no subPath, so that the
kubelet keeps its files up to date. ssh accepts a key that its group can read, as long as root owns it.
*/}}
{{- define "meshops.sourceVolumes" -}}
{{- $values := (index . 0).Values }}
{{- with $values.source.configMap }}
manifests:
  configMap: { name: {{ quote . }} }
{{- end }}
{{- with index . 1 }}
secrets:
  projected:
    defaultMode: 0440
    sources:
      {{- range . }}
      - secret: { name: {{ quote . }} }
      {{- end }}
{{- end }}
{{- $git := $values.source.git }}
{{- range $folder, $secret := dict "ssh" $git.sshSecret "signers" $git.signersSecret "age" $values.secrets.ageKeySecret }}
{{- if $secret }}
{{ $folder }}:
  secret: { secretName: {{ quote $secret }}, defaultMode: 0440 }
{{- end }}
{{- end }}
{{- end }}
