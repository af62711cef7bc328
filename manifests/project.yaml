apiVersion: meshops.dev/v1
kind: Project
metadata:
  name: bookstore
spec:
  vars:
    hub: http://127.0.0.1:54321 # where `meshops sandbox` listens
    data: . # where the worker keeps its SQLite files
    minYear: 1900
---
apiVersion: meshops.dev/v1
kind: Mesh
metadata:
  name: local
spec:
  url: ${hub}
