{{/*
A pod template. Takes a dict: root; labels, args and env, as YAML; container, account and needsApi; resources;
volumes, by their folder under /etc/meshops; and, if wanted, filesClaim and spread.
*/}}
{{- define "meshops.pod" -}}
{{- $values := .root.Values -}}
metadata:
  labels:
    {{- merge (fromYaml .labels) $values.podLabels | toYaml | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  serviceAccountName: {{ .account }}
  automountServiceAccountToken: {{ .needsApi }}
  # A Service named meshops-secret would otherwise make variables that read as secrets.
  enableServiceLinks: false
  securityContext: {{ toJson $values.podSecurityContext }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" }}
  {{- with get $values $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if .spread }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{ fromYaml .labels | toJson }}
  {{- end }}
  containers:
    - name: {{ .container }}
      image: {{ printf "%s:%s" $values.image.repository (default .root.Chart.AppVersion $values.image.tag) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      args:
        {{- .args | trim | nindent 8 }}
      {{- with concat (fromYamlArray .env) $values.extraEnv }}
      env:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      ports:
        - { name: http, containerPort: 9464 }
      startupProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 2
        failureThreshold: 60
      livenessProbe:
        httpGet: { path: /healthz, port: http }
        timeoutSeconds: 10
        failureThreshold: 6
      readinessProbe:
        httpGet: { path: /readyz, port: http }
        periodSeconds: 5
        timeoutSeconds: 5
      resources: {{ toJson .resources }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: tmp, mountPath: /tmp }
        {{- range $folder, $_ := .volumes }}
        - { name: {{ $folder }}, mountPath: /etc/meshops/{{ $folder }}, readOnly: true }
        {{- end }}
        {{- if .filesClaim }}
        - { name: files, mountPath: /files }
        {{- end }}
        {{- range $values.extraVolumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - { name: tmp, emptyDir: {} }
    {{- range $folder, $volume := .volumes }}
    - {{ set $volume "name" $folder | toJson }}
    {{- end }}
    {{- with .filesClaim }}
    - { name: files, persistentVolumeClaim: { claimName: {{ quote . }} } }
    {{- end }}
    {{- range $values.extraVolumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
