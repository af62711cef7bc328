apiVersion: meshops.dev/v1
kind: Project
metadata:
  name: PROJECT_NAME # the owner of all that this repository puts on a mesh
spec:
  vars:
    minYear: 1900
---
apiVersion: meshops.dev/v1
kind: Mesh
metadata:
  name: local
spec:
  url: http://127.0.0.1:54321 # where `meshops sandbox` listens. Put your hub here
