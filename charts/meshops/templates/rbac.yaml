{{- $plurals := list "projects" "meshes" "schemas" "connections" "mappings" "replications" "operations" "batches" "dashboards" }}
{{- $readsCluster := eq .Values.source.type "kubernetes" }}
{{- range $suffix := ternary (list "") (list "" "-worker") (empty .Values.workers) }}
{{- $name := print (include "meshops.name" $) $suffix }}
{{- $isController := empty $suffix }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "meshops.metadata" (list $ $suffix nil) | nindent 2 }}
  {{- with $.Values.serviceAccount.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- if or $isController $readsCluster }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "meshops.metadata" (list $ $suffix nil) | nindent 2 }}
rules:
  {{- if $readsCluster }}
  - apiGroups: [meshops.dev]
    resources: {{ toJson $plurals }}
    verbs: [list{{ if $isController }}, watch{{ end }}]
  {{- end }}
  {{- if and $readsCluster $isController }}
  - apiGroups: [meshops.dev]
    resources:
      {{- range $plurals }}
      - {{ . }}/status
      {{- end }}
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if $isController }}
  # RBAC cannot limit `create` by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "meshops.metadata" (list $ $suffix nil) | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }} }
{{- end }}
{{- end }}
