apiVersion: v1
kind: Service
metadata:
  {{- include "meshops.metadata" (list . "" nil) | nindent 2 }}
spec:
  # A controller that has no valid commit is not ready, and must still get the webhook for the one that mends it.
  publishNotReadyAddresses: true
  selector:
    {{- include "meshops.controllerSelector" . | nindent 4 }}
  ports:
    - { name: http, port: 9464, targetPort: http }
{{- with .Values.webhook.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "meshops.metadata" (list $ "" nil) | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          # Only this path: the metrics are on the same port.
          - path: /webhook
            pathType: Exact
            backend:
              service: { name: {{ include "meshops.name" $ }}, port: { name: http } }
{{- end }}
{{- end }}
{{- with .Values.networkPolicy }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "meshops.metadata" (list $ "" nil) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "meshops.selector" $ | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  {{- /* A rule with an empty `from` would admit everyone. */}}
  {{- with .from }}
  ingress:
    - from: {{ toJson . }}
      ports: [{ port: http }]
  {{- end }}
  {{- with .egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
