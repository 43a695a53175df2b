{{- if .Values.monitoring.dashboard.enabled }}
{{- $labels := merge dict .Values.monitoring.dashboard.labels (dict "grafana_dashboard" "1") (include "weft.labels" . | fromYaml) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "weft.fullname" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
  {{- with .Values.monitoring.dashboard.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  weft.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
