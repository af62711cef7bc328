# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dashboards.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Dashboard
    plural: dashboards
    singular: dashboard
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Title
          type: string
          jsonPath: .spec.title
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
          description: A page of tables in the Data Mapper's dashboards.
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
              description: A page of tables in the Data Mapper's dashboards.
              type: object
              required:
                - layout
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
                scope:
                  description: The Data Mapper's scope that it is listed in.
                  type: string
                  pattern: ^[^~/*%?#]*$|\$\{
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                title:
                  description: The name that people see. The default is the resource's.
                  type: string
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                hash:
                  description: The Hash of its config row. The default is the resource's name.
                  type: string
                  pattern: ^[^~/*%?#]*$|\$\{
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                layout:
                  description: A panel, or a row or column of further layouts.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - type
                  properties:
                    type:
                      description: row, column, list-paged or list-compact.
                      type: string
                      pattern: ^(row|column|list-paged|list-compact)$|\$\{
                    children:
                      description: The layouts in a row or column.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    connection:
                      description: The name of a Connection.
                      type: string
                    table:
                      description: The name of a table.
                      type: string
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    title:
                      description: The heading of the panel.
                      type: string
                      anyOf:
                        - maxLength: 200
                        - pattern: \$\{
                    columns:
                      description: The columns that the panel shows.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      items:
                        type: string
                    pageSize:
                      description: The rows on a page of a list-paged panel.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 1
                      maximum: 10000
                    maxRows:
                      description: The rows in a list-compact panel.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 1
                      maximum: 10000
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
