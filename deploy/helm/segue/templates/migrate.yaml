{{- /*
Not a hook. One that ran before the install would wait for ever for the trial MariaDB, and one that
ran after it would, under --wait, wait for pods that wait for the schema. A Job cannot be changed,
so each revision, and under `helm template` each set of values, names a new one.
*/}}
{{- $self := list . "migrate" }}
{{- $mark := list .Release.Revision .Chart.Version .Chart.AppVersion .Values | toJson | sha256sum | trunc 8 }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "segue.metadata" (append $self $mark) | nindent 2 }}
spec:
  backoffLimit: 6
  template:
    metadata:
      {{- include "segue.podMetadata" $self | nindent 6 }}
    spec:
      {{- include "segue.pod" $self | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "segue.container" $self | indent 10 | trim }}
          command: [segue]
          args: [migrate, {{ print "--wait=" .Values.migrate.wait | quote }}]
