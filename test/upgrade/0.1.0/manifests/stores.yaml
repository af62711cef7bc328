apiVersion: meshops.dev/v1
kind: Mapping
metadata:
  name: stores
spec:
  source: { connection: shop, table: Store }
  target: { connection: lake, table: Outlet, create: true }
  fields:
    - { source: Name, key: true }
    - { source: CityName }
  schedule: "30 3 1 1 *"
---
apiVersion: meshops.dev/v1
kind: Mapping
metadata:
  name: writers
spec:
  source: { connection: shop, table: Author }
  target: { connection: lake, table: Writer, create: true }
  mode: mirror
  fields:
    - { source: Name, key: true }
    - { source: Country }
  schedule: "0 4 1 1 *"
  suspend: true
