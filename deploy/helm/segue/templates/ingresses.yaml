{{- range $component, $ingress := .Values.ingress }}
{{- if $ingress.enabled }}
{{- $host := $ingress.host }}
{{- $path := "/" }}
{{- if eq $component "redirect" }}
{{- $base := urlParse $.Values.baseUrl }}
{{- $host = lower $base.hostname }}
{{- $path = $base.path | default "/" }}
{{- if regexMatch "^[0-9.]*$|:" $host }}
{{- fail "ingress.redirect needs a baseUrl with a host name" }}
{{- end }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "segue.metadata" (list $ $component) | nindent 2 }}
  annotations: {{ toJson $ingress.annotations }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - {secretName: {{ quote . }}, hosts: [{{ quote $host }}]}
  {{- end }}
  rules:
    - host: {{ required "ingress.writer needs a host" $host | quote }}
      http:
        paths:
          - path: {{ quote $path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "segue.name" $ }}-{{ $component }}
                port: {name: http}
{{- end }}
{{- end }}
