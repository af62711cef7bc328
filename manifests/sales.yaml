# The workers open the database themselves. For a server, write:
#   type: PostgreSQL # or MySQL
#   config: { host: db, database: till, user: etl, password: { secret: TILL_PASSWORD } }
apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: till
spec:
  workers: [meshops-worker]
  type: SQLite
  config: { SQLiteFilePath: "${data}/till.sqlite" }
---
apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: warehouse
spec:
  workers: [meshops-worker]
  type: SQLite
  config: { SQLiteFilePath: "${data}/warehouse.sqlite" }
---
# A real source would exist already, and need no Schema.
apiVersion: meshops.dev/v1
kind: Schema
metadata:
  name: till
spec:
  connection: till
  tables:
    - name: Sale
      columns:
        - { name: Receipt, type: integer, nullable: false }
        - { name: Line, type: integer, nullable: false }
        - { name: BookNumber, type: integer, nullable: false }
        - { name: Copies, type: integer, nullable: false }
---
# Keeps one table equal to another, in one transaction. It makes a plain table, with the key as its primary key.
apiVersion: meshops.dev/v1
kind: Mapping
metadata:
  name: sales
spec:
  source: { connection: till, table: Sale }
  target: { connection: warehouse, table: Sale, create: true }
  mode: mirror
  fields:
    - { source: Receipt, key: true }
    - { source: Line, key: true }
    - { source: BookNumber }
    - { source: Copies }
  schedule: "*/5 * * * *"
