apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: instanceactions.weft.dev
spec:
  group: weft.dev
  scope: Namespaced
  names:
    kind: InstanceAction
    listKind: InstanceActionList
    plural: instanceactions
    singular: instanceaction
    categories: [weft]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Action, type: string, jsonPath: .spec.requestedAction}
        - {name: Deployment, type: string, jsonPath: .spec.deployment}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, priority: 1, jsonPath: .status.message}
      schema:
        openAPIV3Schema:
          type: object
          description: >-
            An InstanceAction is a one-time command on the workload that a deployment record describes. It never
            runs twice; to repeat it, create another.
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              description: >-
                What to do, and to which record. It cannot change. An unknown field is kept, and the action is then
                Refused, so that a misspelt dryRun never becomes a real action.
              x-kubernetes-preserve-unknown-fields: true
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: an action's spec cannot change; create another action
              required: [requestedAction, deployment]
              properties:
                requestedAction:
                  type: string
                  enum: [Provision, Roll, Restart, Suspend, Reactivate, Teardown]
                  description: >-
                    Provision applies the record's objects, Roll sets the image, Restart replaces the pods, Suspend
                    scales to zero, Reactivate scales back, and Teardown deletes the objects.
                deployment:
                  type: string
                  minLength: 1
                  maxLength: 1024
                  description: The record, as a path (Deployments/build) or a bare id (build), in any case.
                dryRun:
                  type: boolean
                  default: false
                  nullable: true  # Or the server would make an empty value false before Weft could refuse it.
                  description: Change nothing, and put the plan in status.
                timeout:
                  type: string
                  default: 10m
                  maxLength: 64
                  description: >-
                    How long the action may take, waiting included, such as 90s or 1h30m. Then it has Failed;
                    nothing is rolled back.
                notAfter:
                  type: string
                  format: date-time
                  description: An action that has not started by this time is Refused. Teardown needs it.
                imageTag:
                  type: string
                  maxLength: 200
                  description: For Roll, the tag to run instead of the record's pinnedImageTag.
                confirmation:
                  type: string
                  maxLength: 1024
                  description: For Teardown, which needs it unless it is a dry run, the record's id.
                deleteVolumes:
                  type: boolean
                  default: false
                  description: For Teardown, also delete the PersistentVolumeClaims.
            status:
              type: object
              description: Where the action stands.
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this describes.}
                requestedAction: {type: string, description: As in the spec.}
                deployment: {type: string, description: As in the spec.}
                dryRun: {type: boolean, description: As in the spec.}
                phase:
                  type: string
                  enum: [Pending, Running, Succeeded, Refused, Failed]
                  description: A Refused action changed nothing. A Failed one may have.
                reason: {type: string, description: The cause of the phase in one word.}
                message: {type: string, description: The first line sums up; any others are evidence.}
                acceptedAt: {type: string, format: date-time, description: When the timeout began to run.}
                finishedAt: {type: string, format: date-time, description: When the action ended.}
                record:
                  type: object
                  description: The record that the action went by.
                  properties:
                    path: {type: string, description: Its path.}
                    version: {type: integer, format: int64, description: Its version in the store.}
                    revision: {type: string, description: "Its source's revision, if the action asked for a pass."}
                    editedLive: {type: boolean, description: It was last written through the API and not by a pass.}
                    ignoredFields:
                      type: array
                      description: Its fields that had no effect.
                      items: {type: string}
                workload: {type: string, description: The namespace and name of the Kubernetes objects.}
                image: {type: string, description: The image that Provision or Roll sets.}
                previousImage: {type: string, description: The image that the Deployment had before.}
                plan:
                  type: array
                  description: What the action does to each object.
                  items:
                    type: object
                    properties:
                      kind: {type: string, description: The object's kind.}
                      name: {type: string, description: The object's name.}
                      change:
                        type: string
                        enum: [Apply, Patch, Create, Update, Unchanged, Delete]
                        description: Apply and Patch mean that the cluster was not asked what would change.
                      fields:
                        type: array
                        description: The fields that an Update changes.
                        items: {type: string}
                      manifest:
                        type: object
                        description: In a dry run, the object or the patch that would be sent.
                        x-kubernetes-preserve-unknown-fields: true
                steps:
                  type: array
                  description: The steps in order.
                  items:
                    type: object
                    properties:
                      name: {type: string, description: What the step does.}
                      startedAt: {type: string, format: date-time, description: When it started.}
                      finishedAt: {type: string, format: date-time, description: When it was done.}
                conditions:
                  type: array
                  description: Ready, which is True once the action has Succeeded.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string, description: The condition's name.}
                      status: {type: string, enum: ["True", "False", Unknown], description: Whether it holds.}
                      reason: {type: string, description: As status.reason.}
                      message: {type: string, maxLength: 32768, description: As status.message.}
                      observedGeneration: {type: integer, format: int64, description: The generation that it describes.}
                      lastTransitionTime: {type: string, format: date-time, description: When its status last changed.}
