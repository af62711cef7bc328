# Made from controller/kinds by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: connections.meshops.dev
spec:
  group: meshops.dev
  scope: Namespaced
  names:
    kind: Connection
    plural: connections
    singular: connection
    categories:
      - meshops
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Workers
          type: string
          jsonPath: .spec.workers
        - name: Beacon
          type: string
          jsonPath: .spec.beacon
        - name: Type
          type: string
          jsonPath: .spec.type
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
          description: A database, which workers open themselves, or a databeacon does, or both. It is never removed.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: A database, which workers open themselves, or a databeacon does, or both. It is never removed.
              type: object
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
                  description: Its name on the databeacon. The default is the resource's.
                  type: string
                  anyOf:
                    - maxLength: 200
                    - pattern: \$\{
                workers:
                  description: The workers that open it themselves, for Mappings with fields. It must be PostgreSQL, MySQL, SQLite or MongoDB.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  minItems: 1
                  maxItems: 100
                  items:
                    type: string
                    pattern: ^\w[\w .:@-]{0,199}$|\$\{
                beacon:
                  description: The name of the databeacon. Beside workers, only Operations, Dashboards, endpoints and a mappingConfiguration need it.
                  type: string
                  pattern: ^\w[\w .:@-]{0,199}$|\$\{
                beaconUrl:
                  description: The beacon's own API, for secrets and for changes to the config.
                  type: string
                type:
                  description: The database engine. Leave out type and config for a connection that its databeacon has already.
                  type: string
                  pattern: ^(PostgreSQL|MySQL|MSSQL|Oracle|SQLite|MongoDB|Solr|RocksDB|Bibliograph|RetoldDataBeacon|MeadowEndpoints)$|\$\{
                config:
                  description: "The engine's settings. Workers take host, port, database, user, password and ssl, or SQLiteFilePath; for MongoDB also authSource, or url. Any value can be { secret: NAME } or { age: CIPHERTEXT }."
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                sendSecretsViaHub:
                  description: "Allows secrets to pass through the hub, which writes them to disk. Default: false."
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                endpoints:
                  description: Tables to serve, besides those that other resources use.
                  x-kubernetes-preserve-unknown-fields: true
                  pattern: ^\$\{[^{}]*\}$
                  items:
                    type: string
                    pattern: ^[A-Za-z_]\w*$|\$\{
                    anyOf:
                      - maxLength: 128
                      - pattern: \$\{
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
