import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { FileSpec } from '../connectors/files/spec.ts';
import { formatDiagnostic, diagnosticAt } from '../manifests/located-diagnostic.ts';
import { convert, isNumeric, type Cell, type FieldType } from '../rows/convert.ts';
import { noSuchColumn, valueFrom, type Row } from '../rows/value.ts';
import type { Path } from '../support/diagnostic.ts';
import { messageOf } from '../support/redact.ts';
import { confined } from '../connectors/files/confine.ts';
import { openFile } from '../connectors/files/source.ts';
import type { Source } from '../connectors/source.ts';
import type { RowsSpec, Test } from './test-spec.ts';

/** A test, and the directory of the manifests, outside which it reads nothing. */
export interface TestCase extends Test {
  root: string;
}

/** Rows as a test or a file has them, before their columns have types. */
export interface WrittenRows {
  columns: string[];
  rows: { row: Row; errorIn: (column: string, message: string) => Error }[];
  readNumber?: Source['readNumber'];
  errorIn: (column: string, message: string) => Error;
}

export type Types = ReadonlyMap<string, FieldType>;

/** An error that names the line of the test. `path` is within its spec. */
export function errorAt({ manifest }: Test, path: Path, message: string): Error {
  return new Error(formatDiagnostic(diagnosticAt(manifest, { path: ['spec', ...path], message })));
}

/** A file that a test names, as a path from its root. */
export async function besideTest(test: TestCase, file: string, path: Path): Promise<string> {
  const shown = join(dirname(test.manifest.locate([]).file), file);
  if (!existsSync(shown)) throw errorAt(test, path, `there is no file ${shown}`);
  const inside = relative(test.root, shown);
  await confined(test.root, inside).catch(() => {
    throw errorAt(test, path, `${shown} is outside the directory of the manifests`);
  });
  return inside;
}

export async function writtenRows(test: TestCase, { rows = [], rowsFrom }: RowsSpec, path: Path): Promise<WrittenRows> {
  if (rowsFrom !== undefined) {
    const spec = typeof rowsFrom === 'string' ? { file: rowsFrom } : rowsFrom;
    const at = [...path, 'rowsFrom'];
    const file = await besideTest(test, spec.file, at);
    return rowsInFile(test.root, { ...spec, file }, (message) => errorAt(test, at, message));
  }
  const errorInRow = (index: number) => (column: string, message: string) =>
    errorAt(test, [...path, 'rows', index, column], message);
  return {
    columns: [...new Set(rows.flatMap(Object.keys))],
    rows: rows.map((plain, index) => ({
      row: new Map(Object.entries(plain).map(([name, value]) => [name, valueFrom(value)])),
      errorIn: errorInRow(index),
    })),
    errorIn: (column, message) => errorInRow(rows.findIndex((row) => Object.hasOwn(row, column)))(column, message),
  };
}

/** Reads a file as a Mapping does, but that a test may give or expect the text `#N/A`. */
export async function rowsInFile(
  filesDir: string,
  spec: FileSpec,
  fail: (message: string) => Error,
): Promise<WrittenRows & { types: Types }> {
  try {
    const file = await openFile({ context: { filesDir }, spec: {} }, { ...spec, settleSeconds: 0, errorCells: 'text' });
    const rows: WrittenRows['rows'] = [];
    for await (const page of file.pages()) {
      for (const { row, place, faults = [] } of page) {
        const about = (column: string, message: string): string => `${String(place)}, column ${column}: ${message}`;
        for (const [column, message] of faults) throw new Error(about(column, message));
        rows.push({ row, errorIn: (column, message) => fail(about(column, message)) });
      }
    }
    const columns = file.headings.map(({ name }) => name);
    return {
      columns,
      rows,
      types: new Map(file.headings.map(({ name, type = 'text' }) => [name, type])),
      readNumber: file.readNumber,
      errorIn: (_column, message) => fail(`${spec.file}: ${message}`),
    };
  } catch (error) {
    throw fail(messageOf(error));
  }
}

/** Each row with the columns that it names. Throws for a column that is not there, or a value that it cannot hold. */
export function typedRows({ columns, rows, errorIn, readNumber }: WrittenRows, types: Types): Map<string, Cell>[] {
  const unknown = columns.find((name) => !types.has(name));
  if (unknown !== undefined) throw errorIn(unknown, noSuchColumn(unknown, types.keys()));
  return rows.map((one) => {
    const cells = [...one.row].map(([name, value]): [string, Cell] => {
      try {
        const type = types.get(name) ?? 'text';
        const isTypedNumber = readNumber && typeof value === 'string' && isNumeric(type);
        return [name, convert(isTypedNumber ? readNumber(value) : value, type)];
      } catch (error) {
        throw one.errorIn(name, messageOf(error));
      }
    });
    return new Map(cells);
  });
}
