export const MAPPING = {
  Mapping: 'Copies rows from a source to a target, column by column.',
  mappingConfiguration: "The Data Mapper's templates. With these, the Data Mapper runs the Mapping.",
  'mappingConfiguration.Mappings': 'For each target column, a template such as {~D:Record.Title~}.',
  'mappingConfiguration.Solvers': 'Must be empty: the Data Mapper ignores it here.',

  where: 'Conditions that a row of the table must all meet.',
  'where.column': 'The column that is tested.',
  'where.op': 'A comparison, such as =, <, in, like or is null.',
  'where.value': 'What the column is compared with. A list for in and not in.',
  'source.query': 'An SQL query that gives the rows, in place of a table.',
  'source.binds': "Values for the query's bind variables.",
  'target.create': 'Creates the table, and adds the columns that it lacks.',
  'target.schema':
    "The schema of the table; in MySQL, its database. The default is the Connection's own, and any other needs workers.",
  'target.meadowColumns':
    "Whether create adds Meadow's id, GUID and audit columns. A databeacon always does. Workers do by default only if an Operation, a Dashboard or an endpoint uses the table.",
  'target.naming': "databridge takes types and indexes from column names, by DataBridge's rules.",
  'Mapping.mode': 'upsert inserts and updates. insertOnly only inserts. mirror also deletes what the source lacks.',
  'Mapping.copyOtherColumns': 'Also copies the columns that no field names. It is on when there are no fields.',
  'Mapping.excludeColumns': 'Columns of the source that copyOtherColumns leaves out.',
  'Mapping.maxRejectPercent':
    'With continueOnError, the run fails all the same above this share of bad rows. The default is 50.',
  'Mapping.batchSize': 'The rows in one batch.',
  'Mapping.queryTimeoutSeconds':
    'How long one statement may take. With workers the default is 600. Through a databeacon the default and the most is 110.',
  'Mapping.concurrency': 'How many writes go at once: up to 16 with fields, and up to 5 with mappingConfiguration.',
  'Mapping.continueOnError': 'Goes on past a bad row, where it would otherwise stop.',
  'Mapping.maxDeletePercent': 'A mirror refuses to delete more than this share of the target.',
  'Mapping.worker':
    "Which worker runs it: one of its target Connection's workers, else of its source's, else of the Mesh's.",

  'Mapping.fields': 'The columns of the target, and where each comes from. With these, a meshops worker runs it.',
  'fields.source': 'The column of the source.',
  'fields.value': 'A constant, in place of a source column.',
  'fields.expression': 'An expression over the source row, in place of a source column.',
  'fields.lookup': 'A value from another table, in place of a source column.',
  'lookup.match': "From a column of the lookup's table to the column of the source that it must equal.",
  'lookup.column': "The column of the lookup's table that gives the value.",
  'lookup.pick': 'Which of several matching rows counts. Without it, matches that differ make a bad row.',
  'fields.target': "The column of the target. The default is the source's name.",
  'fields.key':
    'Whether it is part of the key that pairs source rows with target rows. The default is the primary key.',
  'fields.type': 'The type that the value is converted to.',
  'fields.format': 'How a date is written in the source, such as DD/MM/YYYY.',
  'fields.length': 'The most characters in a string.',
  'fields.precision': 'The digits in a decimal.',
  'fields.scale': "The digits after a decimal's point.",
  'fields.allowNull': 'When false, a row with no value here is a bad row.',
  'fields.readOnly': 'It is compared, and never written.',
  'fields.ignore': 'It is not compared, and is written whenever its row is.',
  'fields.triggerUpdate': 'When false, a difference here alone does not update the row.',
  'fields.compare': 'When the target counts as out of date. The default is targetNotEqual.',
};
