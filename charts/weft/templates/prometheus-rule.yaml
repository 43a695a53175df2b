{{- if .Values.monitoring.prometheusRule.enabled }}
{{- /* A ServiceMonitor's job is named after its Service. Each release alerts for itself alone. */}}
{{- $release := printf "{job=%q, namespace=%q" (include "weft.fullname" .) .Release.Namespace }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "weft.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge dict .Values.monitoring.prometheusRule.labels (include "weft.labels" . | fromYaml) | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | replace "{job=\"weft\"" $release | fromYaml | toYaml | nindent 2 }}
{{- end }}
