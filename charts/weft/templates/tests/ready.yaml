{{- $address := default (printf "%s:%d" (include "weft.fullname" .) (int .Values.ports.metrics)) .Values.test.address -}}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "weft.fullname" . }}-test
  namespace: {{ .Release.Namespace | quote }}
  {{- /* With the operator's name, the Service would select this pod too. */}}
  labels: {{- omit (include "weft.labels" . | fromYaml) "app.kubernetes.io/name" | toYaml | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  {{- include "weft.podSettings" . | nindent 2 }}
  containers:
    - name: ready
      image: {{ include "weft.image" . | quote }}
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      resources:
        requests: {cpu: 10m, memory: 16Mi}
        limits: {memory: 64Mi}
      env:
        - {name: ADDRESS, value: {{ quote $address }}}
      command:
        - timeout
        - "30"
        - bash
        - -ec
        - |
          exec 3<>"/dev/tcp/${ADDRESS%:*}/${ADDRESS##*:}"
          printf 'GET /readyz HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n' "$ADDRESS" >&3
          read -r _ code _ <&3
          echo "$ADDRESS/readyz answered $code"
          test "$code" = 200
