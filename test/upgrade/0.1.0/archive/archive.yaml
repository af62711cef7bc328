apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: archive
spec:
  beacon: lake-databeacon
  type: SQLite
  config: { SQLiteFilePath: archive.sqlite }
---
apiVersion: meshops.dev/v1
kind: Schema
metadata:
  name: archive
spec:
  connection: archive
  tables:
    - name: Letter
      columns:
        - { name: Subject, type: string, size: 200 }
      indexes:
        - { columns: [Subject], unique: true }
