apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: syncsources.weft.dev
spec:
  group: weft.dev
  scope: Namespaced
  names:
    kind: SyncSource
    listKind: SyncSourceList
    plural: syncsources
    singular: syncsource
    categories: [weft]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Outcome, type: string, jsonPath: .status.outcome}
        - {name: Baseline, type: string, jsonPath: .status.baseline}
        - {name: Nodes, type: integer, jsonPath: .status.nodes}
        - {name: Blocked, type: integer, jsonPath: .status.blocked.count}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            A SyncSource keeps the nodes in Weft's store in step with the files of one git repository or directory.
            A new value of the annotation weft.dev/requested-at asks for a pass at once, and weft.dev/confirm-prune
            releases a held prune.
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              description: Where the files are, and how they are imported.
              x-kubernetes-validations:
                - rule: has(self.url) != has(self.directory)
                  message: give exactly one of url and directory
                - rule: has(self.url) || !has(self.ref) || !(has(self.ref.branch) || has(self.ref.tag) || has(self.ref.commit))
                  message: ref needs a url
                - rule: has(self.url) || !has(self.secretRef)
                  message: secretRef needs a url
              properties:
                url:
                  type: string
                  maxLength: 2048
                  description: >-
                    The git repository, as an https, http, ssh or git URL or in scp style. A local path or file URL
                    must be under a folder that the operator allows with --allow-local.
                  x-kubernetes-validations:
                    - {rule: "self.trim() != ''", message: is empty}
                directory:
                  type: string
                  minLength: 1
                  maxLength: 4096
                  description: >-
                    Instead of url, a folder in the operator's pod. It must be under a folder that the operator allows
                    with --allow-local.
                ref:
                  type: object
                  description: What to follow. The default is the remote's HEAD.
                  x-kubernetes-validations:
                    - rule: "[has(self.branch), has(self.tag), has(self.commit)].filter(given, given).size() <= 1"
                      message: give only one of branch, tag and commit
                  properties:
                    branch: {type: string, minLength: 1, maxLength: 1024, description: A branch to follow.}
                    tag: {type: string, minLength: 1, maxLength: 1024, description: A tag to follow.}
                    commit:
                      type: string
                      pattern: ^[0-9a-fA-F]{40}$
                      description: One commit, by its full hash.
                path:
                  type: string
                  maxLength: 4096
                  description: The subdirectory that holds the nodes. The default is the top.
                  x-kubernetes-validations:
                    - rule: "!('/' + self + '/').contains('/../')"
                      message: must not contain ".."
                partition:
                  type: string
                  maxLength: 255
                  description: A path segment to put before the path of every node.
                  x-kubernetes-validations:
                    - rule: "!self.contains('/') && !self.trim().startsWith('~')"
                      message: must be one path segment that does not start with ~
                interval:
                  type: string
                  default: 1m
                  maxLength: 64
                  description: How often to look for changes, such as 30s, 5m or 1h30m.
                  x-kubernetes-validations:
                    - rule: >-
                        self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(h|m|s|ms|us|ns))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('87600h')
                      message: must be a duration such as 30s, 5m or 1h30m, longer than zero and at most ten years
                timeout:
                  type: string
                  default: 5m
                  maxLength: 64
                  description: How long a fetch may take.
                  x-kubernetes-validations:
                    - rule: >-
                        self.matches('^(([0-9]+[.]?[0-9]*|[.][0-9]+)(h|m|s|ms|us|ns))+$')
                        && duration(self) > duration('0s') && duration(self) <= duration('87600h')
                      message: must be a duration such as 30s, 5m or 1h30m, longer than zero and at most ten years
                suspend:
                  type: boolean
                  default: false
                  description: Stops passes. The nodes stay as they are.
                secretRef:
                  type: object
                  description: >-
                    A Secret with git credentials: username and password, bearerToken, or identity and known_hosts;
                    and ca.crt for a private certificate authority.
                  required: [name]
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      description: The name of a Secret in this namespace.
                webhookSecretRef:
                  type: object
                  description: A Secret with the token that signs this source's webhooks.
                  required: [name]
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      description: The name of a Secret in this namespace.
                ignore:
                  type: array
                  items: {type: string}
                  description: Files to leave out, as gitignore patterns.
                syncMode:
                  type: string
                  enum: [Additive, FullReplace, UpsertOnly]
                  default: Additive
                  description: >-
                    What is pruned. Additive prunes the nodes that this source imported and no longer has. FullReplace
                    also prunes other nodes of its partitions. UpsertOnly prunes nothing.
                liveEdits:
                  type: string
                  enum: [Preserve, Overwrite]
                  default: Preserve
                  description: Whether a node that was edited through the API is kept and reported, or replaced by its file.
                maxPrunePercent:
                  type: integer
                  minimum: 0
                  maximum: 100
                  default: 25
                  description: A prune of a larger share of the nodes is held until weft.dev/confirm-prune releases it.
                deletionPolicy:
                  type: string
                  enum: [Orphan, Delete]
                  default: Orphan
                  description: >-
                    What becomes of the nodes when this resource is deleted. Orphan leaves them. Delete removes them
                    through a finalizer, but for claimed nodes, live edits and types that are in use.
            status:
              type: object
              description: What the last pass found. The store holds the truth, and this only reports it.
              # So that tools which compare generations never take a new resource for a finished one.
              default: {observedGeneration: -1}
              properties:
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation of the spec that this status describes.
                baseline:
                  type: string
                  description: The last revision that was imported. The next pass compares with it.
                lastAttemptedRevision:
                  type: string
                  description: The revision of the last pass, whether or not it succeeded.
                lastHandledReconcileAt:
                  type: string
                  description: The value of weft.dev/requested-at that was last acted on.
                outcome:
                  type: string
                  enum: [Failed, ImportedWithContentErrors, ImportedWithBlockedCreates, Imported, Unchanged]
                  description: How the last pass ended.
                nodes:
                  type: integer
                  format: int64
                  description: How many nodes this source has in the store.
                stages:
                  type: array
                  items: {type: integer, format: int64}
                  description: How many nodes each stage held, in the last pass that planned any.
                skipped:
                  type: object
                  additionalProperties: {type: integer, format: int64}
                  description: How many files gave no node, by reason.
                blocked:
                  type: object
                  description: Nodes that wait for a type. They are created by themselves when it arrives.
                  properties: &sampled
                    count: {type: integer, format: int64, description: How many there are.}
                    sample: {type: array, items: {type: string}, description: A line about each of the first 20.}
                invalid:
                  type: object
                  description: Files that could not be imported.
                  properties: *sampled
                preserved:
                  type: object
                  description: Nodes whose live edits were kept in place of their files.
                  properties: *sampled
                pruneHeld:
                  type: object
                  description: Nodes that a guard keeps from being pruned.
                  properties: *sampled
                cycles:
                  type: object
                  description: Groups of nodes that depend on each other.
                  properties: *sampled
                warnings:
                  type: object
                  description: What was imported, but deserves a look.
                  properties: *sampled
                conditions:
                  type: array
                  description: Ready, Reconciling, Stalled (needs a change of the spec), Blocked, LiveEdits and PruneHeld.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string, description: What the condition is about.}
                      status: {type: string, enum: ["True", "False", Unknown], description: Whether it holds.}
                      reason: {type: string, description: "Why, in one word for programs."}
                      message: {type: string, maxLength: 32768, description: "Why, for people."}
                      observedGeneration:
                        type: integer
                        format: int64
                        description: The generation of the spec that it describes.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When its status last changed.
