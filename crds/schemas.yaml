# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schemas.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Schema
    plural: schemas
    singular: schema
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Connection
          type: string
          jsonPath: .spec.connection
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
          description: Tables in one database. Tables and columns are added, and never removed.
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
              description: Tables in one database. Tables and columns are added, and never removed.
              type: object
              required:
                - connection
                - tables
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
                connection:
                  description: The name of a Connection.
                  type: string
                tables:
                  description: The tables.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  minItems: 1
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - name
                      - columns
                    properties:
                      name:
                        description: The name of the table.
                        type: string
                        pattern: ^[A-Za-z_]\w*$|\$\{
                        anyOf:
                          - maxLength: 54
                          - pattern: \$\{
                      columns:
                        description: Its columns. Meadow's id, GUID and audit columns are added.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        maxItems: 1000
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                          pattern: ^\$\{[^{}]*\}$
                          required:
                            - name
                            - type
                          properties:
                            name:
                              description: The name of the column.
                              type: string
                              pattern: ^[A-Za-z_]\w*$|\$\{
                              anyOf:
                                - maxLength: 63
                                - pattern: \$\{
                            type:
                              description: string, text, integer, bigint, decimal, boolean, datetime or json.
                              type: string
                              pattern: ^(string|text|integer|bigint|decimal|boolean|datetime|json)$|\$\{
                            size:
                              description: The most characters in a string.
                              x-kubernetes-int-or-string: true
                              pattern: ^\$\{[^{}]*\}$
                              minimum: 1
                              maximum: 65535
                            precision:
                              description: The digits in a decimal.
                              x-kubernetes-int-or-string: true
                              pattern: ^\$\{[^{}]*\}$
                              minimum: 1
                              maximum: 38
                            scale:
                              description: The digits after a decimal's point.
                              x-kubernetes-int-or-string: true
                              pattern: ^\$\{[^{}]*\}$
                              minimum: 0
                              maximum: 30
                            nullable:
                              description: Whether it takes null. It is compared only where it is stated.
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
                      indexes:
                        description: Its indexes.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        items:
                          x-kubernetes-preserve-unknown-fields: true
                          pattern: ^\$\{[^{}]*\}$
                          required:
                            - columns
                          properties:
                            columns:
                              description: The columns of the index, in order.
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
                              minItems: 1
                              items:
                                type: string
                                pattern: ^[A-Za-z_]\w*$|\$\{
                                anyOf:
                                  - maxLength: 128
                                  - pattern: \$\{
                            unique:
                              description: "Whether two rows cannot have the same values in them. Default: false."
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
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
