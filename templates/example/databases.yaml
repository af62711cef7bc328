# The workers open the database themselves. For a server, write:
#   type: PostgreSQL # or MySQL
#   config: { host: db, database: shop, user: etl, password: { secret: SHOP_PASSWORD } }
apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: shop
spec:
  workers: [meshops-worker]
  type: SQLite
  config: { SQLiteFilePath: shop.sqlite } # from the worker's working directory
---
# Tables that exist already need no Schema.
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
  workers: [meshops-worker]
  type: SQLite
  config: { SQLiteFilePath: lake.sqlite }
