import fc from 'fast-check';
import type { Engine } from '../sessions.ts';

const IDS = 6;
const TEXTS = ['one', '三', 'a\tb\n', '', null];
/** The target's CHECK refuses it. */
export const REFUSED = 'refused';

export type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;

export interface Row {
  table: number;
  id: number;
  /** Unique in its table. */
  code: number;
  /** The id of a parent, for each of the table's references. */
  parents: (number | null)[];
  /** Its value is `text`, so many times over. */
  text: string | null;
  times: number;
  /** When it was last changed, in days. */
  day: number;
}

export const several = <T>(one: fc.Arbitrary<T>, length: number) =>
  fc.array(one, { minLength: length, maxLength: length });

/** For each table, its foreign keys. */
export function schemasOf(tables: number) {
  const reference = fc.record({
    parent: fc.nat(tables - 1),
    isRequired: fc.boolean(),
    action: fc.constantFrom('NO ACTION', 'RESTRICT', 'CASCADE', 'SET NULL'),
  });
  return several(fc.array(reference, { maxLength: 2 }), tables);
}
export type Schema = Drawn<ReturnType<typeof schemasOf>>;

const shuffled = (minLength: number) => fc.shuffledSubarray([...Array(IDS).keys()], { minLength });
/** A table's ids, its unique values, and a choice of parents for each row. */
export const contents = fc.record({
  ids: shuffled(1),
  codes: shuffled(IDS),
  picks: several(several(fc.nat(IDS), 2), IDS),
});
export type Contents = Drawn<typeof contents>;

/** They keep the schema's constraints. */
export function rowsOf(schema: Schema, tables: readonly Contents[]) {
  return tables.flatMap(({ ids, codes, picks }, table) =>
    ids.map((id): Row => {
      const [first = 0, second = 0] = picks[id] ?? [];
      const parents = (schema[table] ?? []).map(({ parent, isRequired }, at) => {
        const choices = [...(tables[parent]?.ids ?? []), ...(isRequired ? [] : [null])];
        return choices[(at ? second : first) % choices.length] ?? null;
      });
      const text = TEXTS[(first + second) % TEXTS.length] ?? null;
      return { table, id, code: Number(codes[id]), parents, text, times: 1, day: 0 };
    }),
  );
}

/** `more` is further columns for each table. */
export function tablesSql(engine: Engine, schema: Schema, more = '') {
  const [text, moment] = engine === 'postgres' ? ['text', 'timestamp'] : ['longtext', 'datetime'];
  const tables = schema.map((references, table) => {
    const columns = references.map(({ isRequired }, at) => `, r${at} int ${isRequired ? 'NOT NULL' : ''}`);
    return `CREATE TABLE t${table} (id int PRIMARY KEY, code int NOT NULL UNIQUE, v ${text}, changed ${moment}
      ${columns.join('')} ${more})`;
  });
  return tables.join(';\n');
}

export function foreignKeysSql(schema: Schema) {
  return schema.flatMap((references, table) =>
    references.map(
      ({ parent, isRequired, action }, at) =>
        `ALTER TABLE t${table} ADD FOREIGN KEY (r${at}) REFERENCES t${parent} (id)
          ON DELETE ${isRequired && action === 'SET NULL' ? 'CASCADE' : action}`,
    ),
  );
}

export const dateOf = (day: number) => new Date(Date.UTC(2001, 0, 1 + day)).toISOString().slice(0, 10);

export function insertsSql(schema: Schema, rows: readonly Row[]) {
  return schema.map((references, table) => {
    const values = rows
      .filter((row) => row.table === table)
      .map(({ id, code, text, times, day, parents }) => {
        const value = text === null ? null : `repeat('${text}', ${times})`;
        return `(${[id, code, value, `'${dateOf(day)}'`, ...parents].map(String).join(', ')})`;
      });
    const columns = ['id', 'code', 'v', 'changed', ...references.map((_, at) => `r${at}`)];
    return `INSERT INTO t${table} (${columns.join(', ')}) VALUES ${values.join(', ')}`;
  });
}

/** Replaces all rows that `rowsOf` can give. No order of statements would keep foreign keys, so their checks must be off. */
export function replacingSql(schema: Schema, rows: readonly Row[]) {
  const deletes = schema.map((_, table) => `DELETE FROM t${table} WHERE id < ${IDS}`);
  return [...deletes, ...insertsSql(schema, rows)].join(';\n');
}
