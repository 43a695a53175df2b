{{- /* A server-side apply that creates an object needs both patch and create. */}}
{{- define "weft.rules.actions" -}}
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, create, patch, delete]
- apiGroups: [""]
  resources: [services]
  verbs: [get, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, create, patch, delete]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get, list, create, patch, delete]
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}

{{- $targets := list }}
{{- range .Values.actions.grants }}{{ $targets = append $targets .to }}{{ end }}
{{- range uniq $targets }}
{{- include "weft.role" (dict "root" $ "purpose" "actions" "namespace" .) }}
{{- end }}
