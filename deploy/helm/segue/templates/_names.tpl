{{/* Short enough for the longest suffix, and for the labels that a StatefulSet derives. */}}
{{- define "segue.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (and (contains "segue" $name) (regexMatch "^[a-z]" $name)) -}}
{{- $name = print "segue-" $name -}}
{{- end -}}
{{- if gt (len $name) 44 -}}
{{- $name = print (trunc 36 $name) (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "segue.releaseSelector" -}}
app.kubernetes.io/name: segue
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* This, and the templates like it, take (list $ COMPONENT). */}}
{{- define "segue.selector" -}}
{{ include "segue.releaseSelector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "segue.labels" -}}
{{- $ := first . -}}
{{ include "segue.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* Takes (list $ COMPONENT), or (list $ COMPONENT SUFFIX). */}}
{{- define "segue.metadata" -}}
{{- $ := first . -}}
name: {{ include "segue.name" $ }}-{{ rest . | join "-" }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "segue.labels" (slice . 0 2) | nindent 2 }}
{{- end }}

{{/* The services and their listeners. */}}
{{- define "segue.ports" -}}
idgen: {rpc: 7070, grpc: 7080, ops: 9082}
writer: {http: 8081, rpc: 7071, grpc: 7081, ops: 9081}
redirect: {http: 8080, ops: 9080}
{{- end }}
