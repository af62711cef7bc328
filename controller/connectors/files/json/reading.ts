import { MISSING } from '../../../rows/bson/cells.ts';
import { typeWith, type TypeOfValues } from '../../../rows/value-types.ts';
import { show, type Row, type Value } from '../../../rows/value.ts';
import { chunks } from '../../../support/collections.ts';
import type { SourceRow } from '../../source.ts';
import { TOP_LEVEL } from '../formats.ts';
import { requireFewColumns, type SourceFile } from '../records.ts';
import { textOf } from '../text.ts';
import { pagesFromVersion, type FoundFile } from '../version.ts';
import { JsonDocument, type JsonRecord } from './document.ts';

export function recordsOf(
  file: FoundFile,
  document = new JsonDocument(file.spec.recordPath),
): AsyncGenerator<JsonRecord[]> {
  return pagesFromVersion(file, document.pages(textOf(file.path, file.spec)));
}

/** Every key of any record, in the order in which they first appear, with the type of its values. */
export async function columnsOf(
  file: FoundFile,
  progress: () => void,
  document: JsonDocument,
  onHugeInteger?: (name: string) => void,
): Promise<Map<string, TypeOfValues | undefined>> {
  const columns = new Map<string, { type: TypeOfValues | undefined }>();
  for await (const page of recordsOf(file, document)) {
    progress();
    for (const { row } of page) {
      for (const [name, value] of row) {
        if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) onHugeInteger?.(name);
        const column = columns.get(name);
        if (column) column.type = typeWith(column.type, value);
        else columns.set(name, { type: typeWith(undefined, value) });
      }
    }
    requireFewColumns(columns.size, file.spec.file);
  }
  return new Map(Array.from(columns, ([name, { type }]) => [name, type]));
}

export function rowWith(names: readonly string[], record: Row, absent: Value): Row {
  const row: Row = new Map();
  for (const name of names) {
    const value = record.get(name);
    row.set(name, value === undefined ? absent : value);
  }
  return row;
}

export function openJson(file: FoundFile, progress: () => void): SourceFile {
  const { spec } = file;
  // An array is often all on one line.
  const placeOf = ({ line, number }: JsonRecord): string =>
    spec.recordPath === TOP_LEVEL ? `${spec.file} line ${line}` : `${spec.file} line ${line}, record ${number}`;

  function sourceRow(names: readonly string[], record: JsonRecord): SourceRow {
    const row = rowWith(names, record.row, MISSING);
    let faults: Map<string, string> | undefined;
    for (const [name, key] of record.repeatedKeys ?? []) {
      if (!row.has(name)) continue;
      row.set(name, null);
      (faults ??= new Map()).set(name, `the key ${show(key)} is given twice, with different values`);
    }
    return { row, place: placeOf(record), faults };
  }

  return {
    async describe() {
      const document = new JsonDocument(spec.recordPath);
      const withHugeIntegers = new Set<string>();
      const columns = await columnsOf(file, progress, document, (name) => withHugeIntegers.add(name));
      const headings = Array.from(columns, ([name, type]) => ({ name, type: type === 'mixed' ? undefined : type }));
      return { headings, rows: document.count, withHugeIntegers };
    },
    async *pages(names, size) {
      for await (const records of recordsOf(file))
        for (const page of chunks(records, size)) yield page.map((record) => sourceRow(names, record));
    },
  };
}
