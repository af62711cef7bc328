apiVersion: meshops.dev/v1
kind: Batch
metadata:
  name: nightly
spec:
  schedule: "0 2 1 1 *"
  steps: [Mapping/cities, Operation/modern-books, Operation/books-by-genre]
