# `meshops test` runs each of these in an empty sandbox.
apiVersion: meshops.dev/v1
kind: Test
metadata:
  name: publications
spec:
  given:
    - connection: shop
      table: Author
      rows:
        - { IDAuthor: 1, Name: 夏目 漱石 }
    - connection: shop
      table: Book
      rows:
        - { Title: こころ, IDAuthor: 1, PublicationYear: 1914, Price: 6.75, Editions: [{ Pages: 384 }] }
        - { Title: 吾輩は猫である, IDAuthor: 1, PublicationYear: 1905, Price: null, Editions: [] }
  vars: { minYear: 1910 }
  expect:
    - connection: warehouse
      table: Publication
      rows:
        - { Title: こころ, Author: 夏目 漱石, Modern: true, Pages: 384, Price: 6.75 }
        - { Title: 吾輩は猫である, Author: 夏目 漱石, Modern: false, Pages: null, Price: null }
---
apiVersion: meshops.dev/v1
kind: Test
metadata:
  name: books-by-genre
spec:
  given:
    - { connection: shop, table: Book, rowsFrom: books.csv }
  expect:
    - connection: lake
      table: BooksByGenre
      rows:
        - { Genre: Fiction, Books: 2 }
        - { Genre: Science fiction, Books: 1 }
