# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mappings.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Mapping
    plural: mappings
    singular: mapping
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target
          type: string
          jsonPath: .spec.target.table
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
          description: Copies rows from a source to a target, column by column.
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
              description: Copies rows from a source to a target, column by column.
              type: object
              required:
                - source
                - target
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
                  properties:
                    connection:
                      description: The name of a Connection.
                      type: string
                    schema:
                      description: The schema of the table; in MySQL, its database. The default is the Connection's own.
                      type: string
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    table:
                      description: The name of a table.
                      type: string
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    where:
                      description: Conditions that a row of the table must all meet.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maxItems: 100
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        required:
                          - column
                        properties:
                          column:
                            description: The column that is tested.
                            type: string
                          op:
                            description: 'A comparison, such as =, <, in, like or is null. Default: "=".'
                            type: string
                            pattern: ^(=|!=|<|<=|>|>=|in|not in|like|not like|is null|is not null)$|\$\{
                          value:
                            description: What the column is compared with. A list for in and not in.
                            x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            maxItems: 1000
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                    query:
                      description: An SQL query that gives the rows, in place of a table.
                      type: string
                      anyOf:
                        - maxLength: 100000
                        - pattern: \$\{
                    binds:
                      description: Values for the query's bind variables.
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
                    collection:
                      description: A collection in a MongoDB Connection, in place of a table.
                      type: string
                      anyOf:
                        - maxLength: 235
                        - pattern: \$\{
                    filter:
                      description: A MongoDB query, in Extended JSON, for the documents that are read.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    projection:
                      description: The fields of a document that are read, each with 1; or those that are not, each with 0.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    file:
                      description: A CSV, xlsx, JSON, JSON Lines or Parquet file inside the worker's --files-dir. A source may be a pattern, such as orders/*.csv.
                      type: string
                      pattern: (\.(csv|CSV|tsv|TSV|txt|TXT|xlsx|XLSX|json|JSON|jsonl|JSONL|ndjson|NDJSON|parquet|PARQUET)|\.(csv|CSV|tsv|TSV|txt|TXT|json|JSON|jsonl|JSONL|ndjson|NDJSON)\.(gz|GZ))$|\$\{
                      anyOf:
                        - maxLength: 1000
                        - pattern: \$\{
                    sheet:
                      description: The sheet of a workbook.
                      type: string
                      anyOf:
                        - maxLength: 31
                        - pattern: \$\{
                    delimiter:
                      description: The character between a text file's cells.
                      type: string
                      pattern: ^[^"\r\n]$|\$\{
                    headerRow:
                      description: The number of the file's row that holds the headings, where that is in doubt.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 1
                      maximum: 1000000
                    decimalSeparator:
                      description: What comes before the fraction of numbers that are written as text.
                      type: string
                      pattern: ^(\.|,)$|\$\{
                    recordPath:
                      description: The keys that lead to the array of records in a JSON file, such as data.items. A dot alone reads the objects at its top.
                      type: string
                      anyOf:
                        - maxLength: 1000
                        - pattern: \$\{
                    settleSeconds:
                      description: For how long a file must have stayed unchanged before it is read. 0 is for files that arrive whole.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 0
                      maximum: 3600
                    encoding:
                      description: A text file's encoding, such as windows-1252.
                      type: string
                    thousandsSeparator:
                      description: What groups the digits of numbers that are written as text, as in 12,000.
                      type: string
                      pattern: ^(,|\.| |')$|\$\{
                    totals:
                      description: What to do with totals, subtotals and notes below the rows. Without it, such a file is refused.
                      type: string
                      pattern: ^(skip|keep)$|\$\{
                    errorCells:
                      description: "Whether a spreadsheet error such as #N/A rejects its row, which is the default, or is text."
                      type: string
                      pattern: ^(reject|text)$|\$\{
                    mergedCells:
                      description: Whether a cell that is merged over several rows counts for each, or once for the first.
                      type: string
                      pattern: ^(repeat|once)$|\$\{
                    optionalColumns:
                      description: Columns that a file may lack. They are null in its rows.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maxItems: 1000
                      items:
                        type: string
                        anyOf:
                          - maxLength: 1000
                          - pattern: \$\{
                    fileNameColumn:
                      description: A column to add, which holds the name of the file that each row is from.
                      type: string
                      anyOf:
                        - maxLength: 1000
                        - pattern: \$\{
                    module:
                      description: A JavaScript file or a package inside the worker's --modules-dir, which gives or takes the rows.
                      type: string
                      pattern: ^@?\w[\w.-]*(\/\w[\w.-]*)*$|\$\{
                      anyOf:
                        - maxLength: 200
                        - pattern: \$\{
                    options:
                      description: "What the module is given. A value at any depth can be { secret: NAME } or { age: CIPHERTEXT }."
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    timeoutSeconds:
                      description: How long a run may wait for the module in all. The default is 600.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maximum: 86400
                    maxMemoryMb:
                      description: The most memory that the module's process may use. The default is 512.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 128
                      maximum: 65536
                target:
                  description: Where rows are written.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  properties:
                    connection:
                      description: The name of a Connection.
                      type: string
                    schema:
                      description: The schema of the table; in MySQL, its database. The default is the Connection's own, and any other needs workers.
                      type: string
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    table:
                      description: The name of a table.
                      type: string
                      anyOf:
                        - maxLength: 128
                        - pattern: \$\{
                    where:
                      description: Conditions that a row of the table must all meet.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maxItems: 100
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        required:
                          - column
                        properties:
                          column:
                            description: The column that is tested.
                            type: string
                          op:
                            description: 'A comparison, such as =, <, in, like or is null. Default: "=".'
                            type: string
                            pattern: ^(=|!=|<|<=|>|>=|in|not in|like|not like|is null|is not null)$|\$\{
                          value:
                            description: What the column is compared with. A list for in and not in.
                            x-kubernetes-preserve-unknown-fields: true
                            minItems: 1
                            maxItems: 1000
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                    create:
                      description: Creates the table, and adds the columns that it lacks.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    meadowColumns:
                      description: Whether create adds Meadow's id, GUID and audit columns. A databeacon always does. Workers do by default only if an Operation, a Dashboard or an endpoint uses the table.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    keepColumns:
                      description: Columns that are the target's own, and that no column of the source fills.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maxItems: 1000
                      items:
                        type: string
                        anyOf:
                          - maxLength: 128
                          - pattern: \$\{
                    naming:
                      description: databridge takes types and indexes from column names, by DataBridge's rules.
                      type: string
                      pattern: ^(databridge)$|\$\{
                    collection:
                      description: A collection in a MongoDB Connection, in place of a table.
                      type: string
                      anyOf:
                        - maxLength: 235
                        - pattern: \$\{
                    filter:
                      description: A MongoDB query, in Extended JSON, for the documents that are the Mapping's own.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    projection:
                      description: The fields of a document that are read, each with 1; or those that are not, each with 0.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    transaction:
                      description: When false, a collection is written without a transaction, also where the server has them.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    file:
                      description: A CSV, xlsx, JSON, JSON Lines or Parquet file inside the worker's --files-dir. A source may be a pattern, such as orders/*.csv.
                      type: string
                      pattern: (\.(csv|CSV|tsv|TSV|txt|TXT|xlsx|XLSX|json|JSON|jsonl|JSONL|ndjson|NDJSON|parquet|PARQUET)|\.(csv|CSV|tsv|TSV|txt|TXT|json|JSON|jsonl|JSONL|ndjson|NDJSON)\.(gz|GZ))$|\$\{
                      anyOf:
                        - maxLength: 1000
                        - pattern: \$\{
                    sheet:
                      description: The sheet of a workbook.
                      type: string
                      anyOf:
                        - maxLength: 31
                        - pattern: \$\{
                    delimiter:
                      description: The character between a text file's cells.
                      type: string
                      pattern: ^[^"\r\n]$|\$\{
                    headerRow:
                      description: The number of the file's row that holds the headings, where that is in doubt.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 1
                      maximum: 1000000
                    decimalSeparator:
                      description: What comes before the fraction of numbers that are written as text.
                      type: string
                      pattern: ^(\.|,)$|\$\{
                    recordPath:
                      description: The keys that lead to the array of records in a JSON file, such as data.items. A dot alone reads the objects at its top.
                      type: string
                      anyOf:
                        - maxLength: 1000
                        - pattern: \$\{
                    settleSeconds:
                      description: For how long a file must have stayed unchanged before it is read. 0 is for files that arrive whole.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 0
                      maximum: 3600
                    escapeFormulas:
                      description: Unless false, text that a spreadsheet would run as a formula is escaped.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                    module:
                      description: A JavaScript file or a package inside the worker's --modules-dir, which gives or takes the rows.
                      type: string
                      pattern: ^@?\w[\w.-]*(\/\w[\w.-]*)*$|\$\{
                      anyOf:
                        - maxLength: 200
                        - pattern: \$\{
                    options:
                      description: "What the module is given. A value at any depth can be { secret: NAME } or { age: CIPHERTEXT }."
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                    timeoutSeconds:
                      description: How long a run may wait for the module in all. The default is 600.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maximum: 86400
                    maxMemoryMb:
                      description: The most memory that the module's process may use. The default is 512.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 128
                      maximum: 65536
                mode:
                  description: 'upsert inserts and updates. insertOnly only inserts. mirror also deletes what the source lacks. history keeps each version. Default: "upsert".'
                  type: string
                  pattern: ^(upsert|insertOnly|mirror|history)$|\$\{
                fields:
                  description: The columns of the target, and where each comes from. With these, a meshops worker runs it.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  maxItems: 1000
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    properties:
                      source:
                        description: The column of the source.
                        type: string
                      value:
                        description: A constant, in place of a source column.
                        x-kubernetes-preserve-unknown-fields: true
                        nullable: true
                      expression:
                        description: An expression over the source row, in place of a source column.
                        type: string
                        anyOf:
                          - maxLength: 10000
                          - pattern: \$\{
                      lookup:
                        description: A value from another table, in place of a source column.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        required:
                          - connection
                          - table
                          - match
                          - column
                        properties:
                          connection:
                            description: The name of a Connection.
                            type: string
                          schema:
                            description: The schema of the table; in MySQL, its database. The default is the Connection's own.
                            type: string
                            anyOf:
                              - maxLength: 128
                              - pattern: \$\{
                          table:
                            description: The name of a table.
                            type: string
                            anyOf:
                              - maxLength: 128
                              - pattern: \$\{
                          where:
                            description: Conditions that a row of the table must all meet.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            maxItems: 100
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^\$\{[^{}]*\}$
                              required:
                                - column
                              properties:
                                column:
                                  description: The column that is tested.
                                  type: string
                                op:
                                  description: 'A comparison, such as =, <, in, like or is null. Default: "=".'
                                  type: string
                                  pattern: ^(=|!=|<|<=|>|>=|in|not in|like|not like|is null|is not null)$|\$\{
                                value:
                                  description: What the column is compared with. A list for in and not in.
                                  x-kubernetes-preserve-unknown-fields: true
                                  minItems: 1
                                  maxItems: 1000
                                  items:
                                    x-kubernetes-preserve-unknown-fields: true
                          match:
                            description: From a column of the lookup's table to the column of the source that it must equal.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          column:
                            description: The column of the lookup's table that gives the value.
                            type: string
                          pick:
                            description: Which of several matching rows counts. Without it, matches that differ make a bad row.
                            type: string
                            pattern: ^(first|last)$|\$\{
                      target:
                        description: The column of the target. The default is the source's name.
                        type: string
                      key:
                        description: Whether it is part of the key that pairs source rows with target rows. The default is the primary key.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                      type:
                        description: The type that the value is converted to.
                        type: string
                        pattern: ^(string|text|integer|bigint|decimal|boolean|date|datetime|time|json)$|\$\{
                      format:
                        description: How a date is written in the source, such as DD/MM/YYYY.
                        type: string
                      length:
                        description: The most characters in a string.
                        x-kubernetes-int-or-string: true
                        pattern: ^\$\{[^{}]*\}$
                        minimum: 1
                        maximum: 9007199254740991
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
                      allowNull:
                        description: When false, a row with no value here is a bad row.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                      readOnly:
                        description: It is compared, and never written.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                      ignore:
                        description: It is not compared, and is written whenever its row is.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                      triggerUpdate:
                        description: When false, a difference here alone does not update the row.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                      compare:
                        description: When the target counts as out of date. The default is targetNotEqual.
                        type: string
                        pattern: ^(targetNotEqual|targetEqual|targetLessThan|targetGreaterThan|targetIsNullOrEmpty|sourceIsNotNullOrEmpty)$|\$\{
                      mask:
                        description: hash replaces each value by its HMAC-SHA-256, and redact by ***. Null stays null.
                        type: string
                        pattern: ^(hash|redact)$|\$\{
                copyOtherColumns:
                  description: Also copies the columns that no field names. It is on when there are no fields.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                excludeColumns:
                  description: Columns of the source that copyOtherColumns leaves out.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  maxItems: 1000
                  items:
                    type: string
                incremental:
                  description: Reads only the rows that have changed. It needs a target with workers.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - column
                  properties:
                    column:
                      description: "A column of the source that grows with each change: a timestamp, a date or a number."
                      type: string
                    overlap:
                      description: 'How long a transaction at the source may take to commit. Default: "5m".'
                      type: string
                      pattern: ^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$|\$\{
                    fullEvery:
                      description: 'How often all rows are compared, which finds deletes and any other missed change. Default: "1d".'
                      type: string
                      pattern: ^(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d)$|\$\{
                maskKey:
                  description: "The key for mask: hash. The default is { secret: MASK_KEY }."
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
                sourceTransformers:
                  description: Steps that change the source rows before the fields are applied.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  maxItems: 200
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - transformer
                    properties:
                      transformer:
                        description: The name of the transformer, such as strings.uppercase.
                        type: string
                        pattern: ^(strings\.staticfield|strings\.set_default|strings\.strip|strings\.lowercase|strings\.uppercase|strings\.match_contains|strings\.join|strings\.join_listfield|strings\.split|strings\.split_into_listfield|strings\.quote|strings\.replace|strings\.replace_all|strings\.substring|strings\.add_prefix|strings\.cast|strings\.format|strings\.hash|strings\.to_object_id|frames\.filter|frames\.conditional|frames\.rename_columns|frames\.copy_columns|frames\.drop_columns|frames\.project_columns|frames\.distinct|frames\.extract_nested_rows|frames\.coalesce|frames\.coalesce_if|structs\.staticfield|structs\.jsonpath|structs\.to_extended_json|structs\.from_extended_json|structs\.compose_struct|structs\.compose_list_of_structs|structs\.list_columns_to_key_value_rows|int\.divide|int\.fillna|int\.to_int64|regex\.replace|regex\.match_single|misc\.sam_from_dn|misc\.lookup|misc\.guid_from_fields)$|\$\{
                      config:
                        description: The transformer's settings. Which keys it takes depends on the transformer.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          field:
                            description: The column that is set.
                            type: string
                          value:
                            description: The value that is set.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          inField:
                            description: The column that is read.
                            type: string
                          defaultValue:
                            description: The value to use where there is none.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          outField:
                            description: The column that is written. Where it is optional, the default is inField.
                            type: string
                          stripChars:
                            description: The characters to strip. The default is white space.
                            type: string
                          inOutMap:
                            description: From each column that is read to the column that is written.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          match:
                            description: A regular expression to look for.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          inFields:
                            description: The columns that are read.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          separator:
                            description: The text between the parts.
                            type: string
                          outFields:
                            description: The columns that take the parts.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          quote:
                            description: "The text that is put at both ends. Default: \"'\"."
                            type: string
                          search:
                            description: A regular expression for what is replaced.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          replace:
                            description: What takes the place of a match.
                            type: string
                          start:
                            description: "The position of the first character, from 0. Default: 0."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          length:
                            description: The most characters to take.
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: 0
                            maximum: 9007199254740991
                          prefix:
                            description: The text that is put in front.
                            type: string
                          format_string:
                            description: 'A Python format string that uses {value}. Default: "{value}".'
                            type: string
                          hashWhen:
                            description: 'Which of the columns must have a value for a hash to be made. Default: "always".'
                            type: string
                            pattern: ^(always|any-value-is-populated|all-values-are-populated)$|\$\{
                          filter:
                            description: The values that columns must have for a row to be kept.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          reverse:
                            description: "Keeps the rows that have none of those values. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          conditionField:
                            description: The column that is tested.
                            type: string
                          ifTrue:
                            description: "The value where the column is true. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          ifFalse:
                            description: "The value where it is not. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          targetField:
                            description: The column that is written. The default is conditionField.
                            type: string
                          columns:
                            description: The columns to work on, as names or as pairs.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - from
                                - to
                              properties:
                                from:
                                  description: The column that is read.
                                  type: string
                                to:
                                  description: Its new name.
                                  type: string
                            additionalProperties:
                              type: string
                          iterField:
                            description: The column that holds the list.
                            type: string
                          fieldMap:
                            description: For each new column, a path into the element.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                              pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                              anyOf:
                                - maxLength: 1000
                                - pattern: \$\{
                          colMap:
                            description: For each new column, a column of the row that held the list.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          fields:
                            description: Columns, of which the first that is not null is taken.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          conditionValue:
                            description: "The value that it must equal. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          trueField:
                            description: The column that is taken where they are equal.
                            type: string
                          falseField:
                            description: The column that is taken where they are not.
                            type: string
                          only_add_if_missing:
                            description: "Leaves a column that exists as it is. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          jsonPath:
                            description: A path such as $.address.city.
                            type: string
                            pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                            anyOf:
                              - maxLength: 1000
                              - pattern: \$\{
                          map:
                            description: For each member of the struct, a column.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          keyField:
                            description: The column that takes each list's name.
                            type: string
                          listField:
                            description: The column that takes each element.
                            type: string
                          objSource:
                            description: A column whose members are the lists. The default is the row itself.
                            type: string
                          factor:
                            description: The number to divide by.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          inType:
                            description: 'The number type of the input, such as Int64. Default: "Int64".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          outType:
                            description: 'The number type that the result must fit. Default: "Int32".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          query:
                            description: A regular expression.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          maxN:
                            description: "The most matches to replace. -1 replaces all. Default: -1."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -1
                            maximum: 9007199254740991
                          mapping:
                            description: From each known text to its value.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          caseInsensitive:
                            description: "Whether letter case is ignored. Default: true."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          namespace:
                            description: 'Text that is mixed into every GUID. Default: "beetl".'
                            type: string
                destinationTransformers:
                  description: Steps that change the target's rows before they are compared.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  maxItems: 200
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - transformer
                    properties:
                      transformer:
                        description: The name of the transformer, such as strings.uppercase.
                        type: string
                        pattern: ^(strings\.staticfield|strings\.set_default|strings\.strip|strings\.lowercase|strings\.uppercase|strings\.match_contains|strings\.join|strings\.join_listfield|strings\.split|strings\.split_into_listfield|strings\.quote|strings\.replace|strings\.replace_all|strings\.substring|strings\.add_prefix|strings\.cast|strings\.format|strings\.hash|strings\.to_object_id|frames\.filter|frames\.conditional|frames\.rename_columns|frames\.copy_columns|frames\.drop_columns|frames\.project_columns|frames\.distinct|frames\.extract_nested_rows|frames\.coalesce|frames\.coalesce_if|structs\.staticfield|structs\.jsonpath|structs\.to_extended_json|structs\.from_extended_json|structs\.compose_struct|structs\.compose_list_of_structs|structs\.list_columns_to_key_value_rows|int\.divide|int\.fillna|int\.to_int64|regex\.replace|regex\.match_single|misc\.sam_from_dn|misc\.lookup|misc\.guid_from_fields)$|\$\{
                      config:
                        description: The transformer's settings. Which keys it takes depends on the transformer.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          field:
                            description: The column that is set.
                            type: string
                          value:
                            description: The value that is set.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          inField:
                            description: The column that is read.
                            type: string
                          defaultValue:
                            description: The value to use where there is none.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          outField:
                            description: The column that is written. Where it is optional, the default is inField.
                            type: string
                          stripChars:
                            description: The characters to strip. The default is white space.
                            type: string
                          inOutMap:
                            description: From each column that is read to the column that is written.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          match:
                            description: A regular expression to look for.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          inFields:
                            description: The columns that are read.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          separator:
                            description: The text between the parts.
                            type: string
                          outFields:
                            description: The columns that take the parts.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          quote:
                            description: "The text that is put at both ends. Default: \"'\"."
                            type: string
                          search:
                            description: A regular expression for what is replaced.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          replace:
                            description: What takes the place of a match.
                            type: string
                          start:
                            description: "The position of the first character, from 0. Default: 0."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          length:
                            description: The most characters to take.
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: 0
                            maximum: 9007199254740991
                          prefix:
                            description: The text that is put in front.
                            type: string
                          format_string:
                            description: 'A Python format string that uses {value}. Default: "{value}".'
                            type: string
                          hashWhen:
                            description: 'Which of the columns must have a value for a hash to be made. Default: "always".'
                            type: string
                            pattern: ^(always|any-value-is-populated|all-values-are-populated)$|\$\{
                          filter:
                            description: The values that columns must have for a row to be kept.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          reverse:
                            description: "Keeps the rows that have none of those values. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          conditionField:
                            description: The column that is tested.
                            type: string
                          ifTrue:
                            description: "The value where the column is true. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          ifFalse:
                            description: "The value where it is not. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          targetField:
                            description: The column that is written. The default is conditionField.
                            type: string
                          columns:
                            description: The columns to work on, as names or as pairs.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - from
                                - to
                              properties:
                                from:
                                  description: The column that is read.
                                  type: string
                                to:
                                  description: Its new name.
                                  type: string
                            additionalProperties:
                              type: string
                          iterField:
                            description: The column that holds the list.
                            type: string
                          fieldMap:
                            description: For each new column, a path into the element.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                              pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                              anyOf:
                                - maxLength: 1000
                                - pattern: \$\{
                          colMap:
                            description: For each new column, a column of the row that held the list.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          fields:
                            description: Columns, of which the first that is not null is taken.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          conditionValue:
                            description: "The value that it must equal. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          trueField:
                            description: The column that is taken where they are equal.
                            type: string
                          falseField:
                            description: The column that is taken where they are not.
                            type: string
                          only_add_if_missing:
                            description: "Leaves a column that exists as it is. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          jsonPath:
                            description: A path such as $.address.city.
                            type: string
                            pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                            anyOf:
                              - maxLength: 1000
                              - pattern: \$\{
                          map:
                            description: For each member of the struct, a column.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          keyField:
                            description: The column that takes each list's name.
                            type: string
                          listField:
                            description: The column that takes each element.
                            type: string
                          objSource:
                            description: A column whose members are the lists. The default is the row itself.
                            type: string
                          factor:
                            description: The number to divide by.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          inType:
                            description: 'The number type of the input, such as Int64. Default: "Int64".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          outType:
                            description: 'The number type that the result must fit. Default: "Int32".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          query:
                            description: A regular expression.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          maxN:
                            description: "The most matches to replace. -1 replaces all. Default: -1."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -1
                            maximum: 9007199254740991
                          mapping:
                            description: From each known text to its value.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          caseInsensitive:
                            description: "Whether letter case is ignored. Default: true."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          namespace:
                            description: 'Text that is mixed into every GUID. Default: "beetl".'
                            type: string
                insertionTransformers:
                  description: Steps that change the rows that are about to be written.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  maxItems: 200
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - transformer
                    properties:
                      transformer:
                        description: The name of the transformer, such as strings.uppercase.
                        type: string
                        pattern: ^(strings\.staticfield|strings\.set_default|strings\.strip|strings\.lowercase|strings\.uppercase|strings\.match_contains|strings\.join|strings\.join_listfield|strings\.split|strings\.split_into_listfield|strings\.quote|strings\.replace|strings\.replace_all|strings\.substring|strings\.add_prefix|strings\.cast|strings\.format|strings\.hash|strings\.to_object_id|frames\.filter|frames\.conditional|frames\.rename_columns|frames\.copy_columns|frames\.drop_columns|frames\.project_columns|frames\.distinct|frames\.extract_nested_rows|frames\.coalesce|frames\.coalesce_if|structs\.staticfield|structs\.jsonpath|structs\.to_extended_json|structs\.from_extended_json|structs\.compose_struct|structs\.compose_list_of_structs|structs\.list_columns_to_key_value_rows|int\.divide|int\.fillna|int\.to_int64|regex\.replace|regex\.match_single|misc\.sam_from_dn|misc\.lookup|misc\.guid_from_fields)$|\$\{
                      config:
                        description: The transformer's settings. Which keys it takes depends on the transformer.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          field:
                            description: The column that is set.
                            type: string
                          value:
                            description: The value that is set.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          inField:
                            description: The column that is read.
                            type: string
                          defaultValue:
                            description: The value to use where there is none.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          outField:
                            description: The column that is written. Where it is optional, the default is inField.
                            type: string
                          stripChars:
                            description: The characters to strip. The default is white space.
                            type: string
                          inOutMap:
                            description: From each column that is read to the column that is written.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          match:
                            description: A regular expression to look for.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          inFields:
                            description: The columns that are read.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          separator:
                            description: The text between the parts.
                            type: string
                          outFields:
                            description: The columns that take the parts.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          quote:
                            description: "The text that is put at both ends. Default: \"'\"."
                            type: string
                          search:
                            description: A regular expression for what is replaced.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          replace:
                            description: What takes the place of a match.
                            type: string
                          start:
                            description: "The position of the first character, from 0. Default: 0."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          length:
                            description: The most characters to take.
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: 0
                            maximum: 9007199254740991
                          prefix:
                            description: The text that is put in front.
                            type: string
                          format_string:
                            description: 'A Python format string that uses {value}. Default: "{value}".'
                            type: string
                          hashWhen:
                            description: 'Which of the columns must have a value for a hash to be made. Default: "always".'
                            type: string
                            pattern: ^(always|any-value-is-populated|all-values-are-populated)$|\$\{
                          filter:
                            description: The values that columns must have for a row to be kept.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          reverse:
                            description: "Keeps the rows that have none of those values. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          conditionField:
                            description: The column that is tested.
                            type: string
                          ifTrue:
                            description: "The value where the column is true. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          ifFalse:
                            description: "The value where it is not. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          targetField:
                            description: The column that is written. The default is conditionField.
                            type: string
                          columns:
                            description: The columns to work on, as names or as pairs.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - from
                                - to
                              properties:
                                from:
                                  description: The column that is read.
                                  type: string
                                to:
                                  description: Its new name.
                                  type: string
                            additionalProperties:
                              type: string
                          iterField:
                            description: The column that holds the list.
                            type: string
                          fieldMap:
                            description: For each new column, a path into the element.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                              pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                              anyOf:
                                - maxLength: 1000
                                - pattern: \$\{
                          colMap:
                            description: For each new column, a column of the row that held the list.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          fields:
                            description: Columns, of which the first that is not null is taken.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          conditionValue:
                            description: "The value that it must equal. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          trueField:
                            description: The column that is taken where they are equal.
                            type: string
                          falseField:
                            description: The column that is taken where they are not.
                            type: string
                          only_add_if_missing:
                            description: "Leaves a column that exists as it is. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          jsonPath:
                            description: A path such as $.address.city.
                            type: string
                            pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                            anyOf:
                              - maxLength: 1000
                              - pattern: \$\{
                          map:
                            description: For each member of the struct, a column.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          keyField:
                            description: The column that takes each list's name.
                            type: string
                          listField:
                            description: The column that takes each element.
                            type: string
                          objSource:
                            description: A column whose members are the lists. The default is the row itself.
                            type: string
                          factor:
                            description: The number to divide by.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          inType:
                            description: 'The number type of the input, such as Int64. Default: "Int64".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          outType:
                            description: 'The number type that the result must fit. Default: "Int32".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          query:
                            description: A regular expression.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          maxN:
                            description: "The most matches to replace. -1 replaces all. Default: -1."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -1
                            maximum: 9007199254740991
                          mapping:
                            description: From each known text to its value.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          caseInsensitive:
                            description: "Whether letter case is ignored. Default: true."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          namespace:
                            description: 'Text that is mixed into every GUID. Default: "beetl".'
                            type: string
                deletionTransformers:
                  description: Steps for the rows that a mirror would delete.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  maxItems: 200
                  items:
                    x-kubernetes-preserve-unknown-fields: true
                    pattern: ^\$\{[^{}]*\}$
                    required:
                      - transformer
                    properties:
                      transformer:
                        description: The name of the transformer, such as strings.uppercase.
                        type: string
                        pattern: ^(strings\.staticfield|strings\.set_default|strings\.strip|strings\.lowercase|strings\.uppercase|strings\.match_contains|strings\.join|strings\.join_listfield|strings\.split|strings\.split_into_listfield|strings\.quote|strings\.replace|strings\.replace_all|strings\.substring|strings\.add_prefix|strings\.cast|strings\.format|strings\.hash|strings\.to_object_id|frames\.filter|frames\.conditional|frames\.rename_columns|frames\.copy_columns|frames\.drop_columns|frames\.project_columns|frames\.distinct|frames\.extract_nested_rows|frames\.coalesce|frames\.coalesce_if|structs\.staticfield|structs\.jsonpath|structs\.to_extended_json|structs\.from_extended_json|structs\.compose_struct|structs\.compose_list_of_structs|structs\.list_columns_to_key_value_rows|int\.divide|int\.fillna|int\.to_int64|regex\.replace|regex\.match_single|misc\.sam_from_dn|misc\.lookup|misc\.guid_from_fields)$|\$\{
                      config:
                        description: The transformer's settings. Which keys it takes depends on the transformer.
                        x-kubernetes-preserve-unknown-fields: true
                        pattern: ^\$\{[^{}]*\}$
                        properties:
                          field:
                            description: The column that is set.
                            type: string
                          value:
                            description: The value that is set.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          inField:
                            description: The column that is read.
                            type: string
                          defaultValue:
                            description: The value to use where there is none.
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          outField:
                            description: The column that is written. Where it is optional, the default is inField.
                            type: string
                          stripChars:
                            description: The characters to strip. The default is white space.
                            type: string
                          inOutMap:
                            description: From each column that is read to the column that is written.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          match:
                            description: A regular expression to look for.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          inFields:
                            description: The columns that are read.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          separator:
                            description: The text between the parts.
                            type: string
                          outFields:
                            description: The columns that take the parts.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          quote:
                            description: "The text that is put at both ends. Default: \"'\"."
                            type: string
                          search:
                            description: A regular expression for what is replaced.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          replace:
                            description: What takes the place of a match.
                            type: string
                          start:
                            description: "The position of the first character, from 0. Default: 0."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          length:
                            description: The most characters to take.
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: 0
                            maximum: 9007199254740991
                          prefix:
                            description: The text that is put in front.
                            type: string
                          format_string:
                            description: 'A Python format string that uses {value}. Default: "{value}".'
                            type: string
                          hashWhen:
                            description: 'Which of the columns must have a value for a hash to be made. Default: "always".'
                            type: string
                            pattern: ^(always|any-value-is-populated|all-values-are-populated)$|\$\{
                          filter:
                            description: The values that columns must have for a row to be kept.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          reverse:
                            description: "Keeps the rows that have none of those values. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          conditionField:
                            description: The column that is tested.
                            type: string
                          ifTrue:
                            description: "The value where the column is true. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          ifFalse:
                            description: "The value where it is not. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          targetField:
                            description: The column that is written. The default is conditionField.
                            type: string
                          columns:
                            description: The columns to work on, as names or as pairs.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              x-kubernetes-preserve-unknown-fields: true
                              required:
                                - from
                                - to
                              properties:
                                from:
                                  description: The column that is read.
                                  type: string
                                to:
                                  description: Its new name.
                                  type: string
                            additionalProperties:
                              type: string
                          iterField:
                            description: The column that holds the list.
                            type: string
                          fieldMap:
                            description: For each new column, a path into the element.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                              pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                              anyOf:
                                - maxLength: 1000
                                - pattern: \$\{
                          colMap:
                            description: For each new column, a column of the row that held the list.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          fields:
                            description: Columns, of which the first that is not null is taken.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            minItems: 1
                            items:
                              type: string
                          conditionValue:
                            description: "The value that it must equal. Default: null."
                            x-kubernetes-preserve-unknown-fields: true
                            nullable: true
                          trueField:
                            description: The column that is taken where they are equal.
                            type: string
                          falseField:
                            description: The column that is taken where they are not.
                            type: string
                          only_add_if_missing:
                            description: "Leaves a column that exists as it is. Default: false."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          jsonPath:
                            description: A path such as $.address.city.
                            type: string
                            pattern: ^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$|\$\{
                            anyOf:
                              - maxLength: 1000
                              - pattern: \$\{
                          map:
                            description: For each member of the struct, a column.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              type: string
                          keyField:
                            description: The column that takes each list's name.
                            type: string
                          listField:
                            description: The column that takes each element.
                            type: string
                          objSource:
                            description: A column whose members are the lists. The default is the row itself.
                            type: string
                          factor:
                            description: The number to divide by.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          inType:
                            description: 'The number type of the input, such as Int64. Default: "Int64".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          outType:
                            description: 'The number type that the result must fit. Default: "Int32".'
                            type: string
                            pattern: ^(Int8|Int16|Int32|Int64|UInt8|UInt16|UInt32|UInt64|Float32|Float64)$|\$\{
                          query:
                            description: A regular expression.
                            type: string
                            anyOf:
                              - maxLength: 2000
                              - pattern: \$\{
                          maxN:
                            description: "The most matches to replace. -1 replaces all. Default: -1."
                            x-kubernetes-int-or-string: true
                            pattern: ^\$\{[^{}]*\}$
                            minimum: -1
                            maximum: 9007199254740991
                          mapping:
                            description: From each known text to its value.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                          caseInsensitive:
                            description: "Whether letter case is ignored. Default: true."
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: ^\$\{[^{}]*\}$
                          namespace:
                            description: 'Text that is mixed into every GUID. Default: "beetl".'
                            type: string
                batchSize:
                  description: The rows in one batch.
                  x-kubernetes-int-or-string: true
                  pattern: ^\$\{[^{}]*\}$
                  minimum: 1
                  maximum: 100000
                queryTimeoutSeconds:
                  description: How long one statement may take. With workers the default is 600. Through a databeacon the default and the most is 110.
                  x-kubernetes-int-or-string: true
                  pattern: ^\$\{[^{}]*\}$
                  minimum: 1
                  maximum: 86400
                retries:
                  description: How often a run is tried again after a deadlock, a lock timeout, a lost connection or a restart. By default 3.
                  x-kubernetes-int-or-string: true
                  pattern: ^\$\{[^{}]*\}$
                  minimum: 0
                  maximum: 10
                concurrency:
                  description: "How many writes go at once: up to 16 with fields, and up to 5 with mappingConfiguration."
                  x-kubernetes-int-or-string: true
                  pattern: ^\$\{[^{}]*\}$
                continueOnError:
                  description: "Goes on past a bad row, where it would otherwise stop. Default: false."
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                maxRejectPercent:
                  description: With continueOnError, the run fails all the same above this share of bad rows. The default is 50.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  minimum: 0
                  maximum: 100
                maxDeletePercent:
                  description: "A mirror refuses to delete more than this share of the target. Default: 50."
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  minimum: 0
                  maximum: 100
                worker:
                  description: "Which worker runs it: one of its target Connection's workers, else of its source's, else of the Mesh's."
                  type: string
                  pattern: ^\w[\w .:@-]{0,199}$|\$\{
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
                mappingConfiguration:
                  description: The Data Mapper's templates. With these, the Data Mapper runs the Mapping.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  required:
                    - GUIDTemplate
                    - Mappings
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
                    GUIDTemplate:
                      description: A template for the value that identifies a target row.
                      type: string
                      anyOf:
                        - maxLength: 10000
                        - pattern: \$\{
                    SortField:
                      description: The columns that order the rows of the source.
                      type: string
                      pattern: ^\s*\w+(\s*,\s*\w+)*\s*$|\$\{
                    BatchSize:
                      description: The most rows in one write, and in one page of a PassthroughClone or SQLJoin.
                      x-kubernetes-int-or-string: true
                      pattern: ^\$\{[^{}]*\}$
                      minimum: 1
                      maximum: 100000
                    Mappings:
                      description: For each target column, a template such as {~D:Record.Title~}.
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      additionalProperties:
                        type: string
                        anyOf:
                          - maxLength: 10000
                          - pattern: \$\{
                    Solvers:
                      description: "Must be empty: the Data Mapper ignores it here."
                      x-kubernetes-preserve-unknown-fields: true
                      pattern: ^\$\{[^{}]*\}$
                      maxItems: 0
                      items:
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
