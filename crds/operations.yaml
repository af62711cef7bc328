# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operations.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Operation
    plural: operations
    singular: operation
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Schedule
          type: string
          jsonPath: .spec.schedule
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
          description: A typed operation of the Data Mapper, run by the Data Mapper.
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
              description: A typed operation of the Data Mapper, run by the Data Mapper.
              type: object
              required:
                - source
                - target
                - type
                - config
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
                title:
                  description: The name that people see. The default is the resource's.
                  type: string
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                description:
                  description: Text that is stored with the graph.
                  type: string
                  anyOf:
                    - maxLength: 10000
                    - pattern: \$\{
                schedule:
                  description: A cron expression of 5 or 6 fields, in the hub's time zone. Without one, it runs only when asked.
                  type: string
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                freshness:
                  description: How long after its last successful run it is stale, such as 1h; or off. By default, two missed ticks of its schedule.
                  type: string
                suspend:
                  description: "Stops the schedule and keeps it, drops the runs that wait, and stops the Batches that it is a step of. Default: false."
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                dependsOn:
                  description: What meshops run --with-deps runs first, as KIND/NAME. A bare name is an Operation's.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  items:
                    type: string
                scope:
                  description: The Data Mapper's scope that it is listed in.
                  type: string
                  pattern: ^[^~/*%?#]*$|\$\{
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                source:
                  description: Where rows are read.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - connection
                    - table
                  properties:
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
                target:
                  description: Where rows are written.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - connection
                    - table
                  properties:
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
                nulls:
                  description: keep copies a null as a null. emptyText renders it through the template, as empty text.
                  type: string
                  pattern: ^(keep|emptyText)$|\$\{
                allowDamagedText:
                  description: "Lets text that holds the mark U+FFFD through, where it would otherwise fail the run. Default: false."
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                allowDeletedRows:
                  description: Takes every row of the source, whatever its column Deleted says.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                allowBlankColumns:
                  description: Accepts empty text or 0, in place of null, in the columns of a new row that are not written.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                resetMode:
                  description: Append keeps the rows of earlier runs. Replace removes those that this run did not write.
                  type: string
                  pattern: ^(Append|Replace)$|\$\{
                concurrency:
                  description: "How many writes go at once, up to 5. 0 leaves it to meshops. Default: 0."
                  x-kubernetes-int-or-string: true
                  pattern: ^\$\{[^{}]*\}$
                  minimum: 0
                  maximum: 5
                hash:
                  description: The Hash of its config row. The default is the resource's name.
                  type: string
                  pattern: ^[^~/*%?#]*$|\$\{
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                type:
                  description: Extraction, Unnest, PassthroughClone, Aggregation, SQLAggregate, Histogram, Intersection or SQLJoin.
                  type: string
                  pattern: ^(Extraction|Unnest|PassthroughClone|Aggregation|SQLAggregate|Histogram|Intersection|SQLJoin)$|\$\{
                config:
                  description: The OperationConfiguration. Which keys it takes depends on the type.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - GUIDTemplate
                  properties:
                    Entity:
                      description: If given, it must be the target's table.
                      type: string
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    GUIDName:
                      description: The target's column that identifies a row. The default is GUID and the table's name.
                      type: string
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    BatchSize:
                      description: The most rows in one write, and in one page of a PassthroughClone or SQLJoin.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 1
                      maximum: 100000
                    FilterExpression:
                      description: A Meadow filter on the source, such as FBV~Year~GE~2000.
                      type: string
                      anyOf:
                        - maxLength: 4000
                        - pattern: \$\{
                    SortField:
                      description: The columns that order the rows of the source.
                      type: string
                      pattern: ^\s*\w+(\s*,\s*\w+)*\s*$|\$\{
                    GUIDTemplate:
                      description: A template for the value that identifies a target row.
                      type: string
                      anyOf:
                        - maxLength: 10000
                        - pattern: \$\{
                    Projection:
                      description: For each target column, a template such as {~D:Record.Title~}.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    Filter:
                      description: The values that source columns must have. For SQLAggregate, a list of conditions.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        required:
                          - Operator
                        properties:
                          Column:
                            description: The source column.
                            type: string
                            pattern: ^[A-Za-z_]\w*$|\$\{
                            anyOf:
                              - maxLength: 128
                              - pattern: \$\{
                          Operator:
                            description: An SQL comparison, or a bracket.
                            type: string
                            pattern: ^(=|!=|<>|>|>=|<|<=|LIKE|NOT LIKE|IN|NOT IN|IS NULL|IS NOT NULL|\(|\))$|\$\{
                          Value:
                            description: What the column is compared with. A list for IN and NOT IN.
                            x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                          Connector:
                            description: AND or OR, to join it to the condition before.
                            type: string
                            pattern: ^(AND|OR)$|\$\{
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    Solvers:
                      description: Expressions that the Data Mapper works out for each row.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      items:
                        type: string
                        anyOf:
                          - maxLength: 10000
                          - pattern: \$\{
                    ArrayPath:
                      description: For Unnest, the column, or the dotted path, that holds the list.
                      type: string
                      pattern: ^\w+(\.\w+)*$|\$\{
                    ElementProjection:
                      description: For Unnest, the target columns that come from each element.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        type: string
                        anyOf:
                          - maxLength: 10000
                          - pattern: \$\{
                    ParentCarry:
                      description: For Unnest, the target columns that come from the source row.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        type: string
                        anyOf:
                          - maxLength: 10000
                          - pattern: \$\{
                    GroupBy:
                      description: The source columns that make a group.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      items:
                        type: string
                        pattern: ^[A-Za-z_]\w*$|\$\{
                        anyOf:
                          - maxLength: 128
                          - pattern: \$\{
                    Aggregates:
                      description: What is worked out for each group.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      minItems: 1
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        required:
                          - Source
                          - Function
                          - As
                        properties:
                          Source:
                            description: The source column, or * to count rows.
                            type: string
                            pattern: ^(\*)$|^[A-Za-z_]\w*$|\$\{
                          Function:
                            description: The function, such as Count, Sum, Min or Max.
                            type: string
                          As:
                            description: The target column.
                            type: string
                            pattern: ^[A-Za-z_]\w*$|\$\{
                            anyOf:
                              - maxLength: 128
                              - pattern: \$\{
                    IncludeGroupColumns:
                      description: Whether the GroupBy columns are written too.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    OrderBy:
                      description: A column for SQLJoin, columns for SQLAggregate, or the order of the matches for Intersection.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^[A-Za-z_]\w*$|\$\{
                        anyOf:
                          - maxLength: 128
                          - pattern: \$\{
                        required:
                          - Field
                        properties:
                          Field:
                            description: A column of the related table.
                            type: string
                            pattern: ^[A-Za-z_]\w*$|\$\{
                            anyOf:
                              - maxLength: 128
                              - pattern: \$\{
                          Direction:
                            description: ASC or DESC.
                            type: string
                            pattern: ^(ASC|DESC)$|\$\{
                    BucketColumn:
                      description: For Histogram, the source column that is put into buckets.
                      type: string
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    BucketKind:
                      description: DateYear, DateMonth, DateDay or NumericRange.
                      type: string
                      pattern: ^(DateYear|DateMonth|DateDay|NumericRange)$|\$\{
                    BucketSize:
                      description: The width of a NumericRange bucket.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    BucketAs:
                      description: The target column that names the bucket.
                      type: string
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    RelatedEntity:
                      description: The other table of the join.
                      type: string
                      pattern: ^[A-Za-z_]\w*$|\$\{
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    JoinOn:
                      description: The columns that must be equal.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      required:
                        - SourceField
                        - RelatedField
                      properties:
                        SourceField:
                          description: The column of the source.
                          type: string
                          pattern: ^[A-Za-z_]\w*$|\$\{
                          anyOf:
                            - maxLength: 128
                            - pattern: \$\{
                        RelatedField:
                          description: The column of the related table.
                          type: string
                          pattern: ^[A-Za-z_]\w*$|\$\{
                          anyOf:
                            - maxLength: 128
                            - pattern: \$\{
                    RelatedConnectionHash:
                      description: The Connection of the other table. The default is the source's.
                      type: string
                    RelatedBeaconName:
                      description: If given, it must be the beacon of the other table's Connection.
                      type: string
                    JoinMode:
                      description: Inner, LeftOuter or Unmatched.
                      type: string
                      pattern: ^(Inner|LeftOuter|Unmatched)$|\$\{
                    Limit:
                      description: The most matches for each source row.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 0
                      maximum: 9007199254740991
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
