export const OTHER_KINDS = {
  Connection: 'A database, which workers open themselves, or a databeacon does, or both. It is never removed.',
  'Connection.name': "Its name on the databeacon. The default is the resource's.",
  'Connection.workers':
    'The workers that open it themselves, for Mappings with fields. It must be PostgreSQL, MySQL, SQLite or MongoDB.',
  'Connection.beacon':
    'The name of the databeacon. Beside workers, only Operations, Dashboards, endpoints and a mappingConfiguration need it.',
  'Connection.beaconUrl': "The beacon's own API, for secrets and for changes to the config.",
  'Connection.type': 'The database engine. Leave out type and config for a connection that its databeacon has already.',
  'Connection.config':
    "The engine's settings. Workers take host, port, database, user, password and ssl, or SQLiteFilePath; for MongoDB also authSource, or url. Any value can be { secret: NAME } or { age: CIPHERTEXT }.",
  'Connection.sendSecretsViaHub': 'Allows secrets to pass through the hub, which writes them to disk.',
  'Connection.endpoints': 'Tables to serve, besides those that other resources use.',

  Schema: 'Tables in one database. Tables and columns are added, and never removed.',
  'Schema.tables': 'The tables.',
  'tables.name': 'The name of the table.',
  'tables.columns': "Its columns. Meadow's id, GUID and audit columns are added.",
  'tables.columns.name': 'The name of the column.',
  'tables.columns.type': 'string, text, integer, bigint, decimal, boolean, datetime or json.',
  'tables.columns.size': 'The most characters in a string.',
  'tables.columns.precision': 'The digits in a decimal.',
  'tables.columns.scale': "The digits after a decimal's point.",
  'tables.columns.nullable': 'Whether it takes null. It is compared only where it is stated.',
  'tables.indexes': 'Its indexes.',
  'indexes.columns': 'The columns of the index, in order.',
  'indexes.unique': 'Whether two rows cannot have the same values in them.',

  Batch: 'Operations, Mappings and Replications that run in order, as one graph.',
  'Batch.steps': 'What to run, as KIND/NAME. It stops at the first failure, unless continueOnFailure is set.',
  'Batch.continueOnFailure':
    'Whether to go on past a step that fails, skipping only the steps that name it in dependsOn or read what it writes. The run still ends Failed.',

  Dashboard: "A page of tables in the Data Mapper's dashboards.",
  'Dashboard.layout': 'A panel, or a row or column of further layouts.',
  'layout.type': 'row, column, list-paged or list-compact.',
  'layout.children': 'The layouts in a row or column.',
  'layout.title': 'The heading of the panel.',
  'layout.columns': 'The columns that the panel shows.',
  'layout.pageSize': 'The rows on a page of a list-paged panel.',
  'layout.maxRows': 'The rows in a list-compact panel.',
};
