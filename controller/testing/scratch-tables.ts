import { nativeColumn, nativeTypesOf } from '../connectors/driver/design.ts';
import { UNKNOWN_SERVER } from '../sql/catalog-rows.ts';
import type { Column, ColumnType } from '../sql/columns.ts';
import { convert, digitsOf, type Cell } from '../rows/convert.ts';
import { BadValue, isNumber, textOf, type Value } from '../rows/value.ts';
import { marks, openSqlite, quote, type Sqlite } from '../sandbox/sqlite.ts';
import { messageOf } from '../support/redact.ts';
import { typedRows, type Types, type WrittenRows } from './test-rows.ts';

const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
/** What a number keeps on its way through SQLite's floats and the Data Mapper. */
const SAFE_DIGITS = 15;

/** A table in the SQLite file that stands in for its Connection. */
export interface ScratchTable {
  path: string;
  name: string;
  types: Types;
}

/** For a column that neither a Schema nor the test gives a type. */
export function typeOfValues(values: readonly Value[]): ColumnType {
  const present = values.filter((value) => value !== null).filter((value) => value !== '');
  if (!present.length) return 'text';
  if (present.every((value) => typeof value === 'boolean')) return 'boolean';
  if (present.every((value) => typeof value === 'object' && !isNumber(value))) return 'json';
  const texts = present.map(textOf);
  const isSafe = (text: string): boolean => digitsOf(text).whole + digitsOf(text).scale <= SAFE_DIGITS;
  if (!texts.every((text) => PLAIN_NUMBER.test(text) && isSafe(text))) return 'text';
  return texts.some((text) => text.includes('.')) ? 'decimal' : 'integer';
}

/** With the types that a worker gives the columns of a Schema. */
export function createTable({ path, name }: ScratchTable, columns: readonly Column[]): void {
  const definitions = columns.map((column) => {
    const { native, nullable } = nativeColumn(column, 'SQLite', { server: UNKNOWN_SERVER });
    const isMeadowsId = column.role !== undefined && column.primaryKey;
    const type = isMeadowsId ? nativeTypesOf('SQLite').autoIncrementKey : String(native);
    return `${quote(column.name)} ${type}${nullable ? '' : ' NOT NULL'}`;
  });
  const key = columns.filter(({ primaryKey, role }) => primaryKey && !role).map((column) => quote(column.name));
  const parts = [...definitions, ...(key.length ? [`PRIMARY KEY (${key.join()})`] : [])];
  using(path, (db) => db.run(`CREATE TABLE ${quote(name)} (${parts.join()})`));
}

/** Straight into the file, so that the rows are there exactly as they are given. */
export function insertRows({ path, name, types }: ScratchTable, written: WrittenRows): void {
  const guid = `GUID${name}`;
  const rows = typedRows(written, types);
  using(path, (db) => {
    const before = Number(db.select(`SELECT COUNT(*) AS n FROM ${quote(name)}`)[0]?.n);
    rows.forEach((row, index) => {
      if (types.has(guid) && !row.has(guid)) row.set(guid, `${name}-${before + index + 1}`);
      const values = [...row].map(([column, cell]) =>
        cell && types.get(column) === 'boolean' ? cell === 'true' : cell,
      );
      try {
        db.run(`INSERT INTO ${quote(name)} (${[...row.keys()].map(quote).join()}) VALUES (${marks(values)})`, values);
      } catch (error) {
        const column = messageOf(error).split(`constraint failed: ${name}.`)[1]?.split(', ')[0] ?? written.columns[0];
        throw written.rows[index]?.errorIn(column ?? '', messageOf(error)) ?? error;
      }
    });
  });
}

/** With `marksDeleted`, a row that is marked Deleted is left out, as on a mesh, unless that column is asked for. */
export function selectRows(
  { path, name, types }: ScratchTable,
  columns: readonly string[],
  marksDeleted: boolean,
): Cell[][] {
  const list = columns.map((column, index) => `CAST(${quote(column)} AS TEXT) AS c${index}`).join();
  const hides = marksDeleted && types.has('Deleted') && !columns.includes('Deleted');
  const sql = `SELECT ${list} FROM ${quote(name)}${hides ? ' WHERE COALESCE("Deleted", 0) = 0' : ''}`;
  return using(path, (db) => db.select(sql)).map((row) =>
    columns.map((column, index) => {
      const text = row[`c${index}`];
      if (typeof text !== 'string') return null;
      try {
        // Empty text where a number belongs is not null, and is what a test should catch.
        return convert(text, types.get(column) ?? 'text') ?? text;
      } catch (error) {
        if (error instanceof BadValue) return text;
        throw error;
      }
    }),
  );
}

function using<T>(path: string, work: (db: Sqlite) => T): T {
  const db = openSqlite(path);
  try {
    return db.batch(() => work(db));
  } finally {
    db.close();
  }
}
