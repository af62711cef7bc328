import { setImmediate } from 'node:timers/promises';
import type { FileMetaData, SchemaElement } from 'hyparquet';
import type { Row, Value } from '../../../rows/value.ts';
import { messageOf } from '../../../support/redact.ts';
import type { Heading } from '../../source.ts';
import type { SourceFile } from '../records.ts';
import { fromVersion, pagesFromVersion, type FoundFile } from '../version.ts';
import { requireEnded, type Cursor } from './cursor.ts';
import { ParquetFile } from './file.ts';
import { assembler } from './nesting.ts';
import { DESCRIBED_AS } from './primitives.ts';
import { columnsIn, type Leaf, type ParquetColumn } from './schema.ts';

/** A batch of large rows ends early. */
const BATCH_BYTES = 64 * 2 ** 20;

export interface ParquetTable {
  metadata: FileMetaData;
  columns: ParquetColumn[];
}

/** What a heading declares, with the column's own part of the schema for a target that is Parquet too. */
export interface DeclaredInParquet extends NonNullable<Heading['declared']> {
  elements: SchemaElement[];
}

export interface NumberedRow {
  row: Row;
  /** Counted from 1. */
  number: number;
}

export function describeParquet(file: FoundFile): Promise<ParquetTable> {
  return fromVersion(file, () => {
    const opened = new ParquetFile(file.path);
    try {
      const metadata = opened.metadata();
      return { metadata, columns: columnsIn(metadata.schema) };
    } finally {
      opened.close();
    }
  });
}

/** Only the pages of these columns are read. */
export function rowsOf(
  file: FoundFile,
  table: ParquetTable,
  names: ReadonlySet<string>,
  size: number,
): AsyncGenerator<NumberedRow[]> {
  const columns = table.columns.filter(({ name }) => names.has(name));
  return pagesFromVersion(file, batches(file.path, table.metadata, columns, size));
}

async function* batches(
  path: string,
  metadata: FileMetaData,
  columns: readonly ParquetColumn[],
  size: number,
): AsyncGenerator<NumberedRow[]> {
  const foreign = columns.find(({ unreadable }) => unreadable);
  if (foreign)
    throw new Error(
      `column ${foreign.name} is of the type ${String(foreign.unreadable)}, which cannot be read. Leave it out, as with excludeColumns`,
    );
  const file = new ParquetFile(path);
  try {
    let number = 0;
    for (const group of metadata.row_groups) {
      const cursors: Cursor<Value>[] = [];
      const open = (leaf: Leaf): Cursor<Value> => {
        const cursor = file.cursor(group, leaf, leaf.decode);
        cursors.push(cursor);
        return cursor;
      };
      const readers = columns.map(({ name, shape }) => ({ name, read: assembler(shape, open) }));
      for (const end = number + Number(group.num_rows); number < end;) {
        const batch: NumberedRow[] = [];
        const enough = file.bytesUnpacked + BATCH_BYTES;
        while (batch.length < size && number < end && file.bytesUnpacked < enough)
          batch.push({ row: nextRow(readers, ++number), number });
        yield batch;
        // The reads do not wait, so nothing else would get its turn.
        await setImmediate();
      }
      requireEnded(cursors);
    }
  } finally {
    file.close();
  }
}

function nextRow(readers: readonly { name: string; read: () => Value }[], number: number): Row {
  const row: Row = new Map();
  try {
    for (const { name, read } of readers) row.set(name, read());
  } catch (error) {
    throw new Error(`row ${number}, column ${String(readers[row.size]?.name)}: ${messageOf(error)}`, { cause: error });
  }
  return row;
}

export function openParquet(file: FoundFile): SourceFile {
  return {
    async describe() {
      const { columns, metadata } = await describeParquet(file);
      const headings = columns.map(({ name, design, rules, elements }) => ({
        name,
        type: rules.type,
        declared: { column: { name, ...design }, engine: DESCRIBED_AS, elements } satisfies DeclaredInParquet,
      }));
      return { headings, rows: metadata.row_groups.reduce((sum, group) => sum + Number(group.num_rows), 0) };
    },
    async *pages(names, size) {
      for await (const batch of rowsOf(file, await describeParquet(file), new Set(names), size))
        yield batch.map(({ row, number }) => ({ row, place: `${file.spec.file} row ${number}` }));
    },
  };
}
