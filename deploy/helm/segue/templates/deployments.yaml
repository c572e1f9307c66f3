{{- range $component, $ports := include "segue.ports" . | fromYaml }}
{{- $self := list $ $component }}
{{- $values := get $.Values $component }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "segue.metadata" $self | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  # A new pod is not ready until the migration has made its schema, and the old ones serve till then.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  minReadySeconds: 5
  selector:
    matchLabels:
      {{- include "segue.selector" $self | nindent 6 }}
  template:
    metadata:
      {{- include "segue.podMetadata" $self | nindent 6 }}
    spec:
      {{- include "segue.pod" $self | nindent 6 }}
      # After the drain, calls under way end, and clicks are retried for up to 20 s.
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds 30 }}
      {{- with $.Values.spreadOver }}
      topologySpreadConstraints:
        {{- range . }}
        - topologyKey: {{ quote . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "segue.selector" $self | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - {{ include "segue.container" $self | indent 10 | trim }}
          command: [segue-{{ $component }}]
          args:
            {{- include "segue.arguments" $self | trim | nindent 12 }}
          ports:
            {{- range $name, $port := $ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: ops}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: ops}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: ops}
            timeoutSeconds: 5
            failureThreshold: 6
{{- end }}
