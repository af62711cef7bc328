export const MONGODB = {
  collection: 'A collection in a MongoDB Connection, in place of a table.',
  'source.filter': 'A MongoDB query, in Extended JSON, for the documents that are read.',
  'target.filter': "A MongoDB query, in Extended JSON, for the documents that are the Mapping's own.",
  'source.projection': 'The fields of a document that are read, each with 1; or those that are not, each with 0.',
  'target.projection': 'The fields of a document that are read, each with 1; or those that are not, each with 0.',
  'target.transaction': 'When false, a collection is written without a transaction, also where the server has them.',
};
