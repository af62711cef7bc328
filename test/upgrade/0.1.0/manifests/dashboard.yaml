apiVersion: meshops.dev/v1
kind: Dashboard
metadata:
  name: bookstore
spec:
  title: Bookstore
  layout:
    type: row
    children:
      - { type: list-paged, title: Catalogue, connection: lake, table: Catalogue, columns: [Title, AuthorName] }
      - { type: list-compact, title: By genre, connection: lake, table: BooksByGenre, columns: [Genre, Books] }
