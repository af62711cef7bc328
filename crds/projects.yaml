# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: projects.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Project
    plural: projects
    singular: project
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Synced
          type: string
          jsonPath: .status.synced
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: The owner of all that meshops creates from this source. There is exactly one.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The owner of all that meshops creates from this source. There is exactly one.
              type: object
              properties:
                vars:
                  description: Variables for every mesh, used as ${name}.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                binds:
                  description: Values for the bind variables of every Mapping's query.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                    minItems: 1
                    maxItems: 1000
                    items:
                      x-kubernetes-preserve-unknown-fields: true
                      nullable: true
                overlays:
                  description: Variables for some meshes. A later overlay wins.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - meshSelector
                      - vars
                    properties:
                      meshSelector:
                        description: Chooses meshes by their labels. Without one, every mesh is chosen.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          matchLabels:
                            description: Labels that a Mesh must have.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          matchExpressions:
                            description: Conditions on a Mesh's labels, all of which must hold.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  description: The name of the label.
                                  type: string
                                operator:
                                  description: In, NotIn, Exists or DoesNotExist.
                                  type: string
                                  pattern: ^(In|NotIn|Exists|DoesNotExist)$|\$\{
                                values:
                                  description: The values for In and NotIn.
                                  x-kubernetes-preserve-unknown-fields: true
                                  pattern: ^\$\{[^{}]*\}$
                                  minItems: 1
                                  items:
                                    type: string
                      vars:
                        description: Variables that override the Project's on the chosen meshes.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                prune:
                  description: How the objects of deleted resources are removed from a mesh.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  properties:
                    enabled:
                      description: "When false, they are left in place. Default: true."
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    maxPercent:
                      description: "A removal of more than this share of the resources is held for approval. Default: 30."
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 0
                      maximum: 100
                    approved:
                      description: The tokens of held removals that may go ahead.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      items:
                        type: string
                drift:
                  description: 'correct undoes changes that are made on a mesh. report only shows them. Default: "correct".'
                  type: string
                  pattern: ^(correct|report)$|\$\{
                rollout:
                  description: Waves of meshes. A revision reaches a wave once the earlier ones have passed it.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - name
                    properties:
                      meshSelector:
                        description: Chooses meshes by their labels. Without one, every mesh is chosen.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          matchLabels:
                            description: Labels that a Mesh must have.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          matchExpressions:
                            description: Conditions on a Mesh's labels, all of which must hold.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  description: The name of the label.
                                  type: string
                                operator:
                                  description: In, NotIn, Exists or DoesNotExist.
                                  type: string
                                  pattern: ^(In|NotIn|Exists|DoesNotExist)$|\$\{
                                values:
                                  description: The values for In and NotIn.
                                  x-kubernetes-preserve-unknown-fields: true
                                  pattern: ^\$\{[^{}]*\}$
                                  minItems: 1
                                  items:
                                    type: string
                      name:
                        description: The name of the wave.
                        type: string
                        anyOf:
                          - maxLength: 63
                          - pattern: \$\{
                      canaries:
                        description: Runs, as KIND/NAME, that must complete on each mesh of the wave.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        items:
                          type: string
                      soak:
                        description: 'How long each mesh must stay in sync. Default: "0s".'
                        type: string
                        pattern: ^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$|\$\{
                      timeout:
                        description: 'How long a mesh may take to get in sync, and again to run its canaries. Default: "10m".'
                        type: string
                        pattern: ^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$|\$\{
                windows:
                  description: The times at which meshes may take a new revision.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - type
                      - schedule
                      - duration
                    properties:
                      meshSelector:
                        description: Chooses meshes by their labels. Without one, every mesh is chosen.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          matchLabels:
                            description: Labels that a Mesh must have.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          matchExpressions:
                            description: Conditions on a Mesh's labels, all of which must hold.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  description: The name of the label.
                                  type: string
                                operator:
                                  description: In, NotIn, Exists or DoesNotExist.
                                  type: string
                                  pattern: ^(In|NotIn|Exists|DoesNotExist)$|\$\{
                                values:
                                  description: The values for In and NotIn.
                                  x-kubernetes-preserve-unknown-fields: true
                                  pattern: ^\$\{[^{}]*\}$
                                  minItems: 1
                                  items:
                                    type: string
                      type:
                        description: allow or deny.
                        type: string
                        pattern: ^(allow|deny)$|\$\{
                      schedule:
                        description: A cron expression for when the window opens.
                        type: string
                        anyOf:
                          - maxLength: 200
                          - pattern: \$\{
                      duration:
                        description: How long it stays open, such as 8h.
                        type: string
                        pattern: ^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$|\$\{
                      timezone:
                        description: 'The time zone of the schedule. Default: "UTC".'
                        type: string
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                  description: The metadata.generation that this speaks of.
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: Ready; and Fresh, for a resource that has freshness or runs on a schedule.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: True when that holds on every selected mesh.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause, for a person.
                      observedGeneration:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: The metadata.generation that this speaks of.
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                  description: The state over all meshes.
                synced:
                  type: string
                  description: How many of the selected meshes are in sync, such as 2/3.
                meshes:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The name of the Mesh.
                      state:
                        type: string
                        description: As meshops status shows it; or unreachable, or pending before the first pass.
                      message:
                        description: Why it is not in sync.
                        type: string
                      observedGeneration:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: The metadata.generation that this speaks of.
                      lastRun:
                        description: The status of the last run.
                        type: string
                      lastRunTime:
                        description: When the last run started.
                        type: string
                      lastRunMessage:
                        description: Why the last run failed.
                        type: string
                      lastSuccessTime:
                        description: When the last successful run ended.
                        type: string
                      freshness:
                        description: fresh, stale or unknown.
                        type: string
                      freshnessLimit:
                        description: How long after its last success it is stale.
                        type: string
                      nextRunTime:
                        description: When the schedule next fires, if the Mesh has a timezone.
                        type: string
                    required:
                      - name
                      - state
                      - observedGeneration
                  description: The result on each selected mesh.
              description: What the controller last found.
              default:
                observedGeneration: -1
