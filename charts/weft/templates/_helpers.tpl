{{- define "weft.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "weft.fullname" -}}
{{- $name := include "weft.name" . }}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- default $full .Values.fullnameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* For objects outside the release's namespace, where another release may have the same name. */}}
{{- define "weft.globalName" -}}
{{ include "weft.fullname" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "weft.selectorLabels" -}}
app.kubernetes.io/name: {{ include "weft.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "weft.labels" -}}
{{ include "weft.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "weft.image" -}}
{{- with .Values.image }}
{{- .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ default $.Chart.AppVersion .tag }}{{ end }}
{{- end }}
{{- end }}

{{/* The watched namespaces, as a JSON list. */}}
{{- define "weft.namespaces" -}}
{{ prepend .Values.watchNamespaces .Release.Namespace | uniq | toJson }}
{{- end }}

{{/* The `subjects` of a binding. */}}
{{- define "weft.subjects" -}}
- kind: ServiceAccount
  name: {{ include "weft.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{/* What the operator's pod and the test's have in common. */}}
{{- define "weft.podSettings" -}}
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- if .Values.hostNetwork }}
hostNetwork: true
dnsPolicy: ClusterFirstWithHostNet
{{- end }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{/* The rules that span several values, which the schema could only refuse without saying why. */}}
{{- define "weft.validate" -}}
{{- if and (gt (int .Values.replicaCount) 1) (not .Values.store.postgres.existingSecret) }}
{{- fail "replicaCount above 1 needs store.postgres.existingSecret: a SQLite store belongs to one pod" }}
{{- end }}
{{- if eq (int .Values.ports.api) (int .Values.ports.metrics) }}
{{- fail "ports.api and ports.metrics must differ" }}
{{- end }}
{{- range .Values.actions.grants }}
{{- if not (or $.Values.watchAllNamespaces (has .from (include "weft.namespaces" $ | fromJsonArray))) }}
{{- fail (printf "actions.grants: actions in %q would never be seen; add it to watchNamespaces" .from) }}
{{- end }}
{{- end }}
{{- end }}
