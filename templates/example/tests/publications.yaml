# `meshops test` fills an empty sandbox with `given`, runs what leads to `expect`, and compares the rows.
apiVersion: meshops.dev/v1
kind: Test
metadata:
  name: publications
spec:
  given:
    - connection: shop
      table: Book
      rows:
        - { Code: "0001", Title: Emma, PublicationYear: 1815, InPrint: "Yes" }
        - { Code: "0002", Title: Der Process, PublicationYear: 1925, InPrint: "Yes" }
        - { Code: "0003", Title: Válka s mloky, PublicationYear: 1936, InPrint: null }
  expect:
    - connection: lake
      table: Publication
      rows:
        - { ProductCode: "0002", Name: Der Process, Active: true }
        - { ProductCode: "0003", Name: Válka s mloky, Active: null }
