{{- /* A Role and its binding, or without a namespace a ClusterRole and its binding. */}}
{{- define "weft.role" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" (printf "%s:%s" (include "weft.globalName" .root) .purpose) }}
{{- $_ := set $metadata "labels" (include "weft.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- include (print "weft.rules." .purpose) .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $metadata.name }}
subjects: {{- include "weft.subjects" .root | nindent 2 }}
{{- end }}

{{- define "weft.rules.resources" -}}
- apiGroups: [weft.dev]
  resources: [syncsources, instanceactions]
  verbs: [get, list, watch]
# A SyncSource itself is patched only for its finalizer.
- apiGroups: [weft.dev]
  resources: [syncsources, syncsources/status, instanceactions/status]
  verbs: [patch]
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "weft.rules.lease" -}}
# Kubernetes cannot limit a create to one name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "weft.fullname" . }}]
  verbs: [get, watch, update]
{{- end }}

{{- define "weft.rules.token-review" -}}
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "weft.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "weft.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- include "weft.role" (dict "root" . "purpose" "lease" "namespace" .Release.Namespace) }}
{{- if .Values.watchAllNamespaces }}
{{- include "weft.role" (dict "root" . "purpose" "resources") }}
{{- else }}
{{- range include "weft.namespaces" . | fromJsonArray }}
{{- include "weft.role" (dict "root" $ "purpose" "resources" "namespace" .) }}
{{- end }}
{{- end }}
{{- if .Values.auth.tokenReview }}
{{- include "weft.role" (dict "root" . "purpose" "token-review") }}
{{- end }}
