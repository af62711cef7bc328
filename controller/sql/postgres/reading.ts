import { z } from 'zod';
import { chunks } from '../../support/collections.ts';
import { isZoned, liveColumn, type Column } from '../columns.ts';
import type { Reading, Selected, Statement } from '../dialect.ts';
import { limit } from '../fragments.ts';
import { baseType } from './catalog.ts';
import { keepsEndSpaces } from './types.ts';
import { syntax } from './syntax.ts';

/** All that decides how a value is written as text, also inside an array, a range or a record. */
const OUTPUT_SETTINGS = {
  DateStyle: 'ISO',
  TimeZone: 'UTC',
  IntervalStyle: 'postgres',
  extra_float_digits: '3',
  bytea_output: 'hex',
};
export const SET_OUTPUT = Object.entries(OUTPUT_SETTINGS)
  .map(([name, value]) => `set_config('${name}', '${value}', true)`)
  .join(' || ');

export function exact(sql: string, column: Column): string {
  if (isZoned(column)) return `replace(${sql}::text, '+00', 'Z')`;
  if (keepsEndSpaces(column)) return `textin(bpcharout(${sql}))`;
  return column.native === 'money' ? `${sql}::numeric::text` : `${sql}::text`;
}

export function asJson(sql: string): string {
  return `json_build_object('v', ${sql})::text`;
}

/**
 * The rows are worked out under the session's own settings, on which a view or a query may depend. Only then are the
 * settings changed, until the statement ends, and the values written out.
 *
 * It selects one value, `page`, from the rows `p`, which also have the columns `more`. `outputOf` is given a row as one
 * text. A bar ends a value, a tilde alone is null, and within a value both are escaped.
 */
export function withOutputSettings(
  values: readonly Selected[],
  rest: string,
  more: readonly string[],
  outputOf: (text: string) => string,
): string {
  const found = [...values.map(({ sql }, index) => `${sql} AS c${index}`), ...more];
  const texts = values.map(({ column, json }, index) => {
    const text = json ? asJson(`c${index}`) : `${exact(`c${index}`, column)} COLLATE "C"`;
    return `coalesce(replace(replace(${text}, '~', '~t'), '|', '~b'), '~')`;
  });
  return (
    `SELECT page FROM (WITH p AS (SELECT ${found.join(', ')} FROM ${rest}) ` +
    `SELECT ${outputOf(texts.join(" || '|' || "))} AS page ` +
    `FROM (SELECT ${SET_OUTPUT} FROM (SELECT count(*) FROM p) whole OFFSET 0) settings) reply`
  );
}

/** The rows are sent as one text: beacon, hub and worker each spend a third less on that than on rows. */
function select(values: readonly Selected[], rest: string): Statement {
  const sql = withOutputSettings(values, rest, [], (text) => `(SELECT string_agg(${text}, '|') FROM p)`);
  const unescape = (value: string): string | null =>
    !value.includes('~') ? value : value === '~' ? null : value.replaceAll('~b', '|').replaceAll('~t', '~');
  return {
    sql,
    rowsIn: ([reply]) =>
      chunks(z.string().nullable().parse(reply?.page)?.split('|').map(unescape) ?? [], values.length),
  };
}

function inUtcUnlessZoned(text: string): string {
  const hasZone = /:\d\d(\.\d+)? ?(?!BC)[-+A-Z]/i.test(text) || !/^\d/.test(text);
  return hasZone ? text : `${text} +00`;
}

/** For the types that would not take plain quoted text as their own. */
function castFor({ native = '', declared }: Column): string | undefined {
  if (native === 'money') return '::numeric::money';
  return declared && (native === 'record' || native.startsWith('reg')) ? `::${declared}` : undefined;
}

const typeRows = z.array(z.object({ native: z.string(), declared: z.string() }));

export const reading: Reading = {
  exact,
  asJson,
  select,
  bytes: (sql, { native }) => (native === 'bytea' ? `octet_length(${sql}) * 2::bigint` : `octet_length(${sql}::text)`),
  hash: (values) => `hashtext(ROW(${values.map(({ sql }) => sql).join(', ')})::text)`,
  comparesRows: true,
  page: limit,
  series: (count) => `generate_series(1, ${count})`,
  keepOrder: 'OFFSET 0',
  breaksTies: ({ type, native = '' }) =>
    !/^(text|json)$/.test(type) || /^(text|character.*|uuid|bytea|jsonb)$/.test(native),

  isJsonInQuery: ({ type, native }) => type !== 'json' && native !== 'money',

  // It is cast only when it is stored, as `now()` is for a date.
  asDefault: (sql, column) => ({
    sql: `${sql}::${column.native === 'money' ? 'money' : String(column.declared)}`,
    column,
  }),

  comparison(sql, column, text) {
    if (isZoned(column)) return { operand: sql, literal: (value) => text(inUtcUnlessZoned(value)) };
    const cast = castFor(column);
    return cast ? { operand: sql, literal: (value) => text(value) + cast } : undefined;
  },

  longQueries: {
    find: (beginning, seconds) =>
      `SELECT pid AS id, pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = 'active' AND usename = session_user ` +
      `AND datname = current_database() AND strpos(query, ${syntax.text(beginning)}) = 1 ` +
      `AND now() - query_start > ${seconds} * interval '1 second'`,
  },

  async describeQuery(columns, blank, query) {
    const ids = `ARRAY[${columns.map(({ sql }) => `pg_typeof(${sql})::oid`).join(', ')}]`;
    const types = `unnest(${ids}) WITH ORDINALITY u (type, position), ${baseType('u.type', '-1')}`;
    const found = typeRows.parse(
      await query(`SELECT b.native, b.declared FROM ${blank}, ${types} ORDER BY u.position`),
    );
    return columns.map(({ column: { name } }, index) => liveColumn({ name, native: '', ...found[index] }));
  },
};
