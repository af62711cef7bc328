import { createHash, randomUUID } from 'node:crypto';
import { sqlNow } from '../clock.ts';
import { marks, quote, type Sqlite } from '../sqlite.ts';
import { textOf, type Row } from '../values.ts';
import { equals, whereClause, type Term } from './filter.ts';
import type { Column } from './introspect.ts';

/** A table as Meadow sees it: `columns` are those known when its endpoint was enabled. */
export interface Table {
  db: Sqlite;
  name: string;
  columns: Column[];
}

export class NotFound extends Error {}
export class DuplicateGuid extends Error {}

export function idColumn({ name, columns }: Table): string {
  const [key, another] = columns.filter((column) => column.IsPrimaryKey);
  return key && !another ? key.Name : `ID${name}`;
}

const typeOf = (table: Table, column: string): string | undefined =>
  table.columns.find(({ Name }) => Name === column)?.MeadowType;

/** The test for `Deleted` is appended without brackets, so an OR in the filter lets deleted rows through. */
export function select(table: Table, terms: Term[], what = '*', tail = ''): Row[] {
  const hide = typeOf(table, 'Deleted') && !terms.some(({ Column }) => Column === 'Deleted');
  const { sql, params } = whereClause(hide ? [...terms, equals('Deleted', 0)] : terms);
  return table.db.select(`SELECT ${what} FROM ${quote(table.name)}${sql}${tail}`, params);
}

export function read(table: Table, id: unknown, missing: Error = new NotFound('Record not Found')): Row {
  const [row] = select(table, [equals(idColumn(table), id)]);
  if (!row) throw missing;
  return row;
}

/** Columns that are left out get a filler for their type, not the database's default. */
export function create(table: Table, record: Row): Row {
  const row = { ...record };
  for (const { Name, MeadowType } of table.columns) {
    const given = record[Name];
    if (MeadowType === 'AutoIdentity' || /^Delete(Date|IDUser)$/.test(MeadowType)) row[Name] = undefined;
    else if (MeadowType === 'AutoGUID') row[Name] = claimGuid(table, Name, given);
    else if (MeadowType.endsWith('Date')) row[Name] = sqlNow();
    else if (MeadowType.endsWith('IDUser')) row[Name] = 0;
    else if (given === undefined) row[Name] = MeadowType === 'String' ? '' : MeadowType === 'DateTime' ? null : 0;
  }
  const names = Object.keys(row).filter((name) => row[name] !== undefined);
  const values = names.map((name) => row[name]);
  const sql = `INSERT INTO ${quote(table.name)} (${names.map(quote).join(', ')}) VALUES (${marks(values)})`;
  return read(table, table.db.run(sql, values), new Error('No record found after create.'));
}

/** A short GUID is replaced by a random one. A deleted row that holds the GUID is renamed. */
function claimGuid(table: Table, column: string, guid: unknown): string {
  if (typeof guid !== 'string' || guid.length < 5 || guid === '0x0000000000000000') return randomUUID();
  for (const holder of table.db.select(`SELECT * FROM ${quote(table.name)} WHERE ${quote(column)} = ?`, [guid])) {
    if (!holder.Deleted) throw new DuplicateGuid(`Record with GUID ${guid} already exists!`);
    const id = holder[idColumn(table)];
    const digest = createHash('sha1').update(`${textOf(id)}:${column}:${guid}`);
    set(table, id, { [column]: `__mdsd_${digest.digest('hex').slice(0, 16)}` });
  }
  return guid;
}

function set(table: Table, id: unknown, changes: Row): void {
  const assignments = Object.keys(changes).map((name) => `${quote(name)} = ?`);
  const sql = `UPDATE ${quote(table.name)} SET ${assignments.join(', ')} WHERE ${quote(idColumn(table))} = ?`;
  table.db.run(sql, [...Object.values(changes), id]);
}

/** The audit columns among `changes` that this table has, and the time of the change. */
const audit = (table: Table, changes: Row): Row =>
  Object.fromEntries(Object.entries({ UpdateDate: sqlNow(), ...changes }).filter(([name]) => typeOf(table, name)));

/** Touches only the columns that are sent. */
export function update(table: Table, id: unknown, record: Row): Row {
  read(table, id);
  const writable = ([name]: [string, unknown]): boolean =>
    !/^(AutoIdentity|(Create|Delete)(Date|IDUser))$/.test(typeOf(table, name) ?? '');
  set(table, id, { ...Object.fromEntries(Object.entries(record).filter(writable)), ...audit(table, {}) });
  return read(table, id, new Error('No record found to update!'));
}

/** The row that an upsert would update. The GUID column is taken to be `GU` and the id column's name. */
export function match(table: Table, record: Row): Row | undefined {
  const id = idColumn(table);
  const guid = record[`GU${id}`];
  const terms = [
    ...(typeof guid === 'string' && guid !== '' ? [equals(`GU${id}`, guid)] : []),
    ...(Number(record[id]) > 0 ? [equals(id, record[id])] : []),
  ];
  return terms.length > 0 ? select(table, terms)[0] : undefined;
}

/** Soft if the table has a `Deleted` column, and for good if not. */
export function remove(table: Table, id: string): void {
  read(table, id, new NotFound('Record not found.'));
  if (typeOf(table, 'Deleted')) set(table, id, audit(table, { Deleted: 1, DeleteDate: sqlNow() }));
  else table.db.run(`DELETE FROM ${quote(table.name)} WHERE ${quote(idColumn(table))} = ?`, [id]);
}

export function undelete(table: Table, id: string): void {
  if (select(table, [equals(idColumn(table), id), equals('Deleted', 1)]).length === 0)
    throw new NotFound('Record not found.');
  set(table, id, audit(table, { Deleted: 0 }));
}
