{{- include "weft.validate" . }}
{{- $postgres := .Values.store.postgres.existingSecret }}
{{- $host := contains ":" .Values.bindAddress | ternary (printf "[%s]" .Values.bindAddress) .Values.bindAddress -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "weft.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "weft.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    {{- if $postgres }}
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      {{- /* A new pod cannot take a node's ports before the old one has let them go. */}}
      maxUnavailable: {{ .Values.hostNetwork | ternary 1 0 }}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels: {{- include "weft.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "weft.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "weft.fullname" . }}
      {{- include "weft.podSettings" . | nindent 6 }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: weft
          image: {{ include "weft.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --kubernetes
            - --lease-name={{ include "weft.fullname" . }}
            {{- if .Values.watchAllNamespaces }}
            - --all-namespaces
            {{- else }}
            {{- range include "weft.namespaces" . | fromJsonArray }}
            - --namespace={{ . }}
            {{- end }}
            {{- end }}
            {{- with .Values.selector }}
            - {{ print "--selector=" . | quote }}
            {{- end }}
            - --cache-dir=/var/lib/weft/cache
            - "--api-addr={{ $host }}:{{ .Values.ports.api }}"
            - "--metrics-addr={{ $host }}:{{ .Values.ports.metrics }}"
            {{- if .Values.auth.tokenFile.existingSecret }}
            - {{ print "--token-file=/etc/weft/tokens/" .Values.auth.tokenFile.key | quote }}
            {{- end }}
            {{- range .Values.auth.admins }}
            - {{ print "--admin=" . | quote }}
            {{- end }}
            {{- if .Values.auth.tokenReview }}
            - --token-review
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - --tls-cert=/etc/weft/tls/tls.crt
            - --tls-key=/etc/weft/tls/tls.key
            {{- end }}
            {{- range .Values.actions.grants }}
            - --grant={{ .from }}={{ .to }}
            {{- end }}
            {{- range .Values.actions.recordHomes }}
            - {{ print "--record-home=" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- /* In the environment, so that `kubectl exec ... weft status` finds the store too. */}}
            - name: WEFT_STORE
              {{- if $postgres }}
              valueFrom:
                secretKeyRef:
                  name: {{ quote $postgres }}
                  key: {{ quote .Values.store.postgres.key }}
              {{- else }}
              value: /var/lib/weft/weft.db
              {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: api, containerPort: {{ .Values.ports.api }}}
            - {name: metrics, containerPort: {{ .Values.ports.metrics }}}
          {{- range $field := list "startupProbe" "livenessProbe" "readinessProbe" "resources" "securityContext" }}
          {{- with get $.Values $field }}
          {{ $field }}: {{- toYaml . | nindent 12 }}
          {{- end }}
          {{- end }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/weft}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.auth.tokenFile.existingSecret }}
            - {name: tokens, mountPath: /etc/weft/tokens, readOnly: true}
            {{- end }}
            {{- if .Values.tls.existingSecret }}
            - {name: tls, mountPath: /etc/weft/tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim:
            claimName: {{ default (include "weft.fullname" .) .Values.store.persistence.existingClaim | quote }}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.auth.tokenFile.existingSecret }}
        - name: tokens
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
