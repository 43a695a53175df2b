# More than one needs store.postgres.existingSecret. All serve the API; one reconciles.
replicaCount: 1

# No image is published: build the Dockerfile and put its name here.
image:
  repository: localhost/weft
  tag: ""  # The chart's appVersion.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""

crds:
  # Turn this off for a second release in one cluster.
  install: true

# Namespaces to watch beside the release's own. Each must exist, and gets a Role.
watchNamespaces: []
# Watches the whole cluster, with a ClusterRole that can read any Secret by name.
watchAllNamespaces: false
# Handles only the resources with these labels, as in "shard=a".
selector: ""

store:
  # The SQLite store and the git cache. The claim survives `helm uninstall`.
  persistence:
    size: 8Gi
    storageClass: ""  # The cluster's default; "-" for none.
    existingClaim: ""
  postgres:
    # A Secret that holds a postgres:// URL. It replaces SQLite and its claim.
    existingSecret: ""
    key: uri

auth:
  tokenFile:
    # A Secret that holds a static token file, with lines of: token,user,uid,"group1,group2".
    existingSecret: ""
    key: tokens.csv
  # Users who may do anything, beside the group weft:admins.
  admins: []
  # Accepts the cluster's own tokens. It needs a ClusterRole, for creating TokenReviews.
  tokenReview: false

tls:
  # A Secret of type kubernetes.io/tls, for the API.
  existingSecret: ""

actions:
  # Lets InstanceActions in one namespace change workloads in another, or the same: [{from: ops, to: shop}].
  grants: []
  # Where deployment records are looked for. Empty means Deployments.
  recordHomes: []

monitoring:
  serviceMonitor:
    enabled: false
    labels: {}
    interval: 30s
  prometheusRule:
    enabled: false
    labels: {}
  dashboard:
    enabled: false
    labels: {}
    annotations: {}

# What the pod listens on. Use "::" in an IPv6 cluster.
bindAddress: 0.0.0.0
ports:
  api: 8080
  metrics: 8081  # Also the probes.

service:
  annotations: {}

serviceAccount:
  annotations: {}

# Applies with more than one replica.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

test:
  # The HOST:PORT whose /readyz `helm test` asks. Empty means the Service's metrics port.
  address: ""

resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 1Gi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

startupProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  timeoutSeconds: 5
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 5
  timeoutSeconds: 5

podAnnotations: {}
podLabels: {}
nodeSelector: {}
affinity: {}
tolerations: []
topologySpreadConstraints: []
priorityClassName: ""
# The `restricted` Pod Security level does not allow it.
hostNetwork: false

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
