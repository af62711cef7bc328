import { createHash, randomUUID } from 'node:crypto';
import type { Row } from '../../contract/mesh.ts';
import type { Driver } from './drivers.ts';
import type { Column } from './introspect.ts';

/** A failure that Meadow passes on as bare text, and so the only kind that keeps its message in JSON. */
export class Complaint extends Error {
  toJSON() {
    return this.message;
  }
}

export const httpError = (message: string, StatusCode: number) =>
  Object.assign(new Error(message), { StatusCode, SuppressSoftwareTrace: true });

/** A value that is written into the statement, not bound. */
class Sql {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

const NO_USER = 0;

function fillerFor({ MeadowType }: Column) {
  if (MeadowType === 'String') return '';
  if (MeadowType === 'Boolean') return false;
  return /Date|GUID/.test(MeadowType) ? null : 0;
}

const isUsableGuid = (value: unknown) =>
  typeof value === 'string' && value.length >= 5 && value !== '0x0000000000000000';

/** What Meadow does to the rows of a table, knowing only the columns that it was first told of. */
export function meadowTable(db: Driver, name: string, columns: Column[]) {
  const [key, secondKey] = columns.filter(({ IsPrimaryKey }) => IsPrimaryKey);
  const id = key && !secondKey ? key.Name : `ID${name}`;
  const table = db.quote(name);
  const now = new Sql(db.isPostgres ? 'NOW()' : 'NOW(3)');
  const fillers = Object.fromEntries(columns.map((column) => [column.Name, fillerFor(column)]));
  const named = (type: string) => columns.find(({ MeadowType }) => MeadowType === type)?.Name;
  const softDeletes = named('Deleted') !== undefined;
  const live = softDeletes ? { Deleted: 0 } : {};

  /** A record of those columns that the table has, from values by Meadow's type. */
  const stamps = (byType: Row): Row =>
    Object.fromEntries(
      Object.entries(byType).flatMap(([type, value]) => {
        const column = named(type);
        return column ? [[column, value]] : [];
      }),
    );

  function without(record: Row, types: string[]) {
    const dropped = types.map(named);
    return Object.fromEntries(Object.entries(record).filter(([column]) => !dropped.includes(column)));
  }

  /** A parameter is named after its column, so a name that is not a plain word breaks the statement. */
  function statement() {
    const parameters: Row = {};
    function bind([column, value]: [string, unknown]) {
      if (value instanceof Sql) return value.text;
      const parameter = `${column}_${Object.keys(parameters).length}`;
      parameters[parameter] = value;
      return `:${parameter}`;
    }
    const pairs = (record: Row) =>
      Object.entries(record).map((entry) => `${db.quoteOnPostgres(entry[0])} = ${bind(entry)}`);
    return {
      values: (record: Row) => Object.entries(record).map(bind).join(', '),
      set: (record: Row) => `SET ${pairs(record).join(', ')}`,
      where: (filter: Row) => `WHERE ${pairs(filter).join(' AND ') || '1 = 1'}`,
      send: (sql: string) => db.query(sql, parameters),
    };
  }

  async function select(filter: Row) {
    const { where, send } = statement();
    return (await send(`SELECT * FROM ${table} ${where(filter)}`)).rows.map((row): Row => ({ ...fillers, ...row }));
  }

  async function change(values: Row, filter: Row) {
    const { set, where, send } = statement();
    return (await send(`UPDATE ${table} ${set(values)} ${where(filter)}`)).count;
  }

  const read = async (value: unknown) => (await select({ [id]: value, ...live }))[0];

  /** A look-up that the database refuses passes for a row that is not there. */
  async function mustExist(filter: Row) {
    const found = await select(filter).catch(() => []);
    if (found.length === 0) throw httpError('Record not found.', 404);
  }

  /** A live row keeps its GUID. A deleted one is given another, to make way. */
  async function claimGuid(column: string, guid: string) {
    const holders = await select({ [column]: guid }).catch(() => []);
    const deleted = holders.filter(({ Deleted }) => Number(Deleted) === 1);
    if (holders.length > 0 && deleted.length === 0) throw new Complaint(`Record with GUID ${guid} already exists!`);
    for (const row of deleted) {
      const hash = createHash('sha1').update([row[id], column, row[column]].map(String).join(':')).digest('hex');
      await change({ [column]: `__mdsd_${hash.slice(0, 16)}` }, { [id]: row[id] });
    }
  }

  /** Every known column is sent, so none gets its default. The row stays even if the read that follows fails. */
  async function create(record: Row) {
    const guidColumn = named('AutoGUID');
    const guid = guidColumn && isUsableGuid(record[guidColumn]) ? String(record[guidColumn]) : undefined;
    if (guidColumn && guid && softDeletes) await claimGuid(guidColumn, guid);
    const stamped = stamps({
      AutoIdentity: new Sql(db.isPostgres ? 'DEFAULT' : 'NULL'),
      AutoGUID: guid ?? randomUUID(),
      ...{ CreateDate: now, UpdateDate: now, CreateIDUser: NO_USER, UpdateIDUser: NO_USER },
    });
    const row = without({ ...fillers, ...record, ...stamped }, ['DeleteDate', 'DeleteIDUser']);
    const { values, send } = statement();
    const insert = `INSERT INTO ${table} (${Object.keys(row).map(db.quoteOnPostgres).join(', ')}) VALUES (${values(row)})`;
    const { rows, insertId } = await send(db.isPostgres ? `${insert} RETURNING *` : insert);

    // With no auto-increment key, the id is taken to be the first column on PostgreSQL, and 0 on MySQL.
    const [stored = {}] = rows;
    const newId = db.isPostgres ? stored[named('AutoIdentity') ?? Object.keys(stored)[0] ?? ''] : insertId;
    if (newId === false) throw new Complaint('Creation failed');
    const found = await read(newId);
    if (!found) throw new Complaint('No record found after create.');
    return found;
  }

  async function update(record: Row) {
    const stamped = { ...record, ...stamps({ UpdateDate: now, UpdateIDUser: NO_USER }) };
    const values = without(stamped, ['AutoIdentity', 'CreateDate', 'CreateIDUser', 'DeleteDate', 'DeleteIDUser']);
    await change(values, { [id]: record[id], ...live });
    const found = await read(record[id]);
    if (!found) throw httpError('No record found to update!', 500);
    return found;
  }

  async function remove(value: unknown) {
    const filter = { [id]: value, ...live };
    await mustExist(filter);
    if (softDeletes)
      return change(stamps({ Deleted: new Sql('1'), DeleteDate: now, UpdateDate: now, DeleteIDUser: NO_USER }), filter);
    const { where, send } = statement();
    return (await send(`DELETE FROM ${table} ${where(filter)}`)).count;
  }

  async function undelete(value: unknown) {
    if (!softDeletes) throw httpError('No undelete bit on record.', 500);
    const filter = { [id]: value, Deleted: 1 };
    await mustExist(filter);
    return change(stamps({ Deleted: new Sql('0'), UpdateDate: now, UpdateIDUser: NO_USER }), filter);
  }

  async function upsert(record: Row) {
    const guidColumn = `GU${id}`;
    const [found] = await select({ [guidColumn]: record[guidColumn], ...live });
    return found ? update({ ...record, [id]: found[id] }) : create(record);
  }

  const list = async (begin: number, cap: number) => (await select(live)).slice(begin, begin + cap);

  return { id, list, upsert, read, create, update, remove, undelete };
}

export type MeadowTable = ReturnType<typeof meadowTable>;
