# The source. A real one would exist already, and need only `beacon`.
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
    - name: Author
      columns:
        - { name: Name, type: string, size: 200, nullable: false }
        - { name: Country, type: string, size: 2 }
    - name: Book
      columns:
        - { name: Title, type: string, size: 200, nullable: false }
        - { name: IDAuthor, type: integer, nullable: false }
        - { name: Genre, type: string, size: 64, nullable: false }
        - { name: PublicationYear, type: integer }
        - { name: Price, type: decimal, precision: 8, scale: 2 }
        - { name: Editions, type: json }
    - name: Store
      columns:
        - { name: Name, type: string, size: 200, nullable: false }
        - { name: CityName, type: string, size: 100, nullable: false }
