# A Mapping with fields compares the two sides and writes only what differs. The meshops worker runs it.
apiVersion: meshops.dev/v1
kind: Mapping
metadata:
  name: publications
spec:
  source: { connection: shop, table: Book }
  target: { connection: lake, table: Publication, create: true }
  mode: mirror
  sourceTransformers:
    - transformer: structs.jsonpath
      config: { inField: Editions, jsonPath: "$[0].Pages", outField: Pages }
  fields:
    - { source: IDBook, target: BookNumber, type: integer, key: true }
    - { source: Title, type: string, length: 200, allowNull: false }
    - { source: Pages, type: integer }
    - { source: Price, type: decimal, precision: 8, scale: 2 }
    - { target: Modern, type: boolean, expression: "PublicationYear >= ${minYear}" }
    - target: Author
      type: string
      lookup: { connection: shop, table: Author, match: { IDAuthor: IDAuthor }, column: Name }
  schedule: "15 1 1 1 *"
