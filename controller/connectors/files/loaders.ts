import type { FormatIo } from './format.ts';
import type { RecordFormat, TableFormat } from './formats.ts';
import type { RecordIo } from './records.ts';

/** A format's code and libraries are loaded only when a file needs them. */
export const LOADERS: Record<TableFormat['name'], () => Promise<FormatIo>> &
  Record<RecordFormat['name'], () => Promise<RecordIo>> = {
  csv: async () => (await import('./csv/index.ts')).csv,
  xlsx: async () => (await import('./xlsx/index.ts')).xlsx,
  json: async () => (await import('./json/index.ts')).json,
  jsonLines: async () => (await import('./json/index.ts')).jsonLines,
  parquet: async () => (await import('./parquet/index.ts')).parquet,
};
