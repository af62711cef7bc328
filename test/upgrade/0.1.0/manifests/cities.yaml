# Stores in the same city give identical rows, which become one.
apiVersion: meshops.dev/v1
kind: Mapping
metadata:
  name: cities
spec:
  source: { connection: shop, table: Store }
  target: { connection: lake, table: City }
  mappingConfiguration:
    GUIDTemplate: "city-{~D:Record.CityName~}"
    Mappings:
      CityName: "{~D:Record.CityName~}"
