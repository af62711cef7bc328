# A connection that is on its beacon already needs only `beacon`, and its tables need no Schema.
apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: shop
spec:
  beacon: source-beacon
  type: SQLite
  config: { SQLiteFilePath: shop.sqlite }
---
apiVersion: meshops.dev/v1
kind: Schema
metadata:
  name: shop
spec:
  connection: shop
  tables:
    - name: Book
      columns:
        - { name: Code, type: string, size: 16, nullable: false }
        - { name: Title, type: string, size: 200, nullable: false }
        - { name: PublicationYear, type: integer }
        - { name: InPrint, type: string, size: 3 }
---
apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: lake
spec:
  beacon: lake-databeacon
  type: SQLite
  config: { SQLiteFilePath: lake.sqlite }
