# Compares the two tables, and writes only what differs. On a real mesh, `meshops worker -f manifests` runs it.
apiVersion: meshops.dev/v1
kind: Mapping
metadata:
  name: publications
spec:
  source:
    connection: shop
    table: Book
    where: [{ column: PublicationYear, op: ">=", value: "${minYear}" }]
  target: { connection: lake, table: Publication, create: true }
  mode: upsert
  fields:
    - { source: Code, target: ProductCode, type: string, length: 16, key: true }
    - { source: Title, target: Name, type: string, length: 200, allowNull: false }
    - { source: InPrint, target: Active, type: boolean }
  schedule: "*/15 * * * *"
