# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: meshes.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Mesh
    plural: meshes
    singular: mesh
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: URL
          type: string
          jsonPath: .spec.url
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
          description: One Ultravisor hub and its beacons.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: One Ultravisor hub and its beacons.
              type: object
              required:
                - url
              properties:
                url:
                  description: The hub's URL.
                  type: string
                auth:
                  description: How to sign in to the hub.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - username
                    - password
                  properties:
                    username:
                      description: The user name.
                      type: string
                    password:
                      description: A reference to the password.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      properties:
                        secret:
                          description: "The name of a secret: the variable MESHOPS_SECRET_NAME, or a file in --secrets-dir."
                          type: string
                          pattern: ^\w[\w.-]{0,127}$|\$\{
                        age:
                          description: The output of meshops encrypt.
                          type: string
                          pattern: ^[A-Za-z0-9+/=\s]{100,}$|\$\{
                mapper:
                  description: The Data Mapper of this mesh.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  properties:
                    beacon:
                      description: "The Data Mapper's beacon name. Default: \"retold-data-mapper\"."
                      type: string
                      pattern: ^\w[\w .:@-]{0,199}$|\$\{
                    url:
                      description: The Data Mapper's own URL. With it, Mappings also show in its pages.
                      type: string
                    token:
                      description: A reference to the Data Mapper's token for writes.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      properties:
                        secret:
                          description: "The name of a secret: the variable MESHOPS_SECRET_NAME, or a file in --secrets-dir."
                          type: string
                          pattern: ^\w[\w.-]{0,127}$|\$\{
                        age:
                          description: The output of meshops encrypt.
                          type: string
                          pattern: ^[A-Za-z0-9+/=\s]{100,}$|\$\{
                configs:
                  description: Where the Data Mapper keeps its config tables.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  properties:
                    beacon:
                      description: 'The databeacon that serves them. Default: "configs-databeacon".'
                      type: string
                      pattern: ^\w[\w .:@-]{0,199}$|\$\{
                    connection:
                      description: 'The name of the connection on that beacon. Default: "platform-configs".'
                      type: string
                      anyOf:
                        - maxLength: 200
                        - pattern: \$\{
                workers:
                  description: 'The workers that run the Mappings whose Connections name none. Each Mapping is pinned to one. Default: ["meshops-worker"].'
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  minItems: 1
                  items:
                    type: string
                    pattern: ^\w[\w .:@-]{0,199}$|\$\{
                timezone:
                  description: The hub's time zone, such as Europe/Berlin, which schedules run in.
                  type: string
                vars:
                  description: Variables for this mesh. They override the Project's.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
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
