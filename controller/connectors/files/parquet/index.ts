import type { RecordIo } from '../records.ts';
import { openParquet } from './reading.ts';
import { describeParquetTarget } from './target.ts';

export const parquet: RecordIo = { open: openParquet, describeTarget: describeParquetTarget };
