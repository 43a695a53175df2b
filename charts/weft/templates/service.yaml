{{- /* Always a ClusterIP: the metrics port asks for no token. */ -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "weft.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "weft.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector: {{- include "weft.selectorLabels" . | nindent 4 }}
  ports:
    - name: api
      port: {{ .Values.ports.api }}
      targetPort: api
      appProtocol: {{ empty .Values.tls.existingSecret | ternary "http" "https" }}
    - name: metrics
      port: {{ .Values.ports.metrics }}
      targetPort: metrics
      appProtocol: http
