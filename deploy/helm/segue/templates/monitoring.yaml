{{- $metadata := include "segue.metadata" (list . "monitoring") | fromYaml }}
{{- $_ := merge $metadata.labels .Values.monitoring.labels }}
{{- if .Values.monitoring.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "segue.releaseSelector" . | nindent 6 }}
  endpoints:
    - port: ops
      interval: {{ quote .Values.monitoring.serviceMonitor.interval }}
      relabelings:
        # The job names that the alert rules and the dashboard expect.
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: job
          replacement: segue-$1
{{- end }}
{{- with .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- toYaml $metadata | nindent 2 }}
spec:
  {{- fromYaml . | toYaml | nindent 2 }}
{{- end }}
