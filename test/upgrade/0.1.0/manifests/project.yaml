apiVersion: meshops.dev/v1
kind: Project
metadata:
  name: bookstore
spec:
  vars:
    hub: http://127.0.0.1:54399
    minYear: 1900
---
apiVersion: meshops.dev/v1
kind: Mesh
metadata:
  name: local
spec:
  url: ${hub}
