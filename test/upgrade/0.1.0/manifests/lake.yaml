apiVersion: meshops.dev/v1
kind: Connection
metadata:
  name: lake
spec:
  beacon: lake-databeacon
  type: SQLite
  config: { SQLiteFilePath: lake.sqlite }
---
apiVersion: meshops.dev/v1
kind: Schema
metadata:
  name: lake
spec:
  connection: lake
  tables:
    - name: City
      columns:
        - { name: CityName, type: string, size: 100 }
    - name: ModernBook
      columns:
        - { name: Title, type: string, size: 200 }
        - { name: Genre, type: string, size: 64 }
        - { name: PublicationYear, type: integer }
        - { name: Price, type: decimal, precision: 8, scale: 2 }
    - name: BooksByGenre
      columns:
        - { name: Genre, type: string, size: 64, nullable: false }
        - { name: Books, type: integer }
      indexes:
        - { columns: [Genre], unique: true }
    - name: Edition
      columns:
        - { name: Title, type: string, size: 200 }
        - { name: Format, type: string, size: 32 }
        - { name: Pages, type: integer }
    - name: AuthorCopy
      columns:
        - { name: Name, type: string, size: 200 }
        - { name: Country, type: string, size: 2 }
    - name: PriceByGenre
      columns:
        - { name: Genre, type: string, size: 64 }
        - { name: Cheapest, type: decimal, precision: 8, scale: 2 }
        - { name: Dearest, type: decimal, precision: 8, scale: 2 }
    - name: BooksByCentury
      columns:
        - { name: Years, type: string, size: 16 }
        - { name: Books, type: integer }
    - name: LatestBook
      columns:
        - { name: AuthorName, type: string, size: 200 }
        - { name: Title, type: string, size: 200 }
    - name: Catalogue
      columns:
        - { name: BookNumber, type: integer }
        - { name: Title, type: string, size: 200 }
        - { name: AuthorName, type: string, size: 200 }
