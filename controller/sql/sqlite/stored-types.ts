import { isBinary, type Column } from '../columns.ts';
import type { Query } from '../dialect.ts';
import { designOf } from '../native-types.ts';
import { looksLikeNumber } from './bindings.ts';
import { syntax } from './syntax.ts';

/** SQLite's own types of values. 0 and 1 are `flag`. Text is `digits` if it looks like a number, and `blank` if it is spaces. */
type Held = 'flag' | 'integer' | 'real' | 'blob' | 'text' | 'digits' | 'blank';

const TEXTS: readonly Held[] = ['text', 'digits', 'blank'];
const WHOLE: readonly Held[] = ['flag', 'integer'];
const NUMBERS: readonly Held[] = [...WHOLE, 'real'];
const EXPECTED: Record<Column['type'], readonly Held[]> = {
  string: TEXTS,
  text: TEXTS,
  integer: WHOLE,
  bigint: WHOLE,
  boolean: ['flag'],
  decimal: NUMBERS,
  datetime: ['text', 'digits'],
  // A column that is declared as JSON makes a number of `1`.
  json: ['text', 'digits', ...NUMBERS],
};
/** By what `typeof` says. */
const STORED: Record<string, readonly Held[]> = {
  null: [],
  integer: WHOLE,
  real: ['real'],
  text: TEXTS,
  blob: ['blob'],
};
/** The first that takes all of a column's values is its type. */
const INFERRED: readonly (readonly [native: string, takes: readonly Held[]])[] = [
  ['bigint', WHOLE],
  ['real', ['real']],
  ['text', TEXTS],
  ['blob', ['blob']],
];

/** Any column can hold any value. One that has no type, or values of another, gets the type of its values. */
export async function describeValues(query: Query, columns: readonly Column[], from: string): Promise<Column[]> {
  if (columns.every(isTyped) && !(await hasUnexpected(query, columns, from))) return [...columns];
  const lists = columns.map(({ name }, index) => `group_concat(DISTINCT ${heldIn(syntax.quote(name))}) AS c${index}`);
  const [found = {}] = await query(`SELECT ${lists.join(', ')} FROM ${from}`);
  return columns.map((column, index) => {
    const list = found[`c${index}`];
    return typeof list === 'string' ? holding(column, list.split(',') as Held[]) : column;
  });
}

/** Mostly `typeof` alone tells, which takes a quarter of the time that it takes to list the types. */
async function hasUnexpected(query: Query, columns: readonly Column[], from: string): Promise<boolean> {
  const listOf = (texts: readonly string[]): string => texts.map((text) => `'${text}'`).join(', ');
  const tests = columns.map((column) => {
    const name = syntax.quote(column.name);
    const expected = expectedIn(column);
    const sure = Object.keys(STORED).filter((type) => STORED[type]?.every((held) => expected.includes(held)));
    return `WHEN typeof(t.${name}) NOT IN (${listOf(sure)}) AND ${heldIn(name)} NOT IN (${listOf(expected)}) THEN 1`;
  });
  return (await query(`SELECT 1 FROM ${from} WHERE CASE ${tests.join(' ')} END LIMIT 1`)).length > 0;
}

function isTyped({ nominal, native }: Column): boolean {
  return Boolean(nominal ?? native);
}

function expectedIn(column: Column): readonly Held[] {
  return isBinary(column) ? ['blob'] : EXPECTED[column.type];
}

function heldIn(name: string): string {
  const sql = `t.${name}`;
  return `CASE WHEN typeof(${sql}) = 'integer' AND ${sql} IN (0, 1) THEN 'flag'
    WHEN typeof(${sql}) <> 'text' THEN nullif(typeof(${sql}), 'null') WHEN ${looksLikeNumber(sql)} THEN 'digits'
    WHEN trim(${sql}, char(9, 10, 13, 32)) = '' THEN 'blank' ELSE 'text' END`;
}

function holding(column: Column, held: readonly Held[]): Column {
  const areAmong = (wanted: readonly Held[]): boolean => held.every((one) => wanted.includes(one));
  if (isTyped(column) && areAmong(expectedIn(column))) return column;

  // The column of a query or a view that has only one type of value is best copied to a column of that type.
  const nominal = column.nominal ?? (isTyped(column) ? column.native : undefined);
  const typed = (native: string): Column => ({ ...column, ...designOf(native, { declared: undefined }), nominal });
  const [native] = INFERRED.find(([, takes]) => areAmong(takes)) ?? [];
  if (native) return typed(native);
  const mixes = held.includes('blob') ? 'bytes' : held.includes('digits') ? 'digits' : 'numbers';
  return { ...typed(areAmong(NUMBERS) ? 'numeric' : 'text'), nominal: nominal ?? '', mixes };
}

/** Throws for a column in which two different values would be read as the same text. */
export function requireDistinguishable({ name, mixes }: Column): void {
  if (mixes !== 'bytes' && mixes !== 'digits') return;
  const [values, type] =
    mixes === 'bytes' ? ['blobs and other values', 'BLOB'] : ['numbers and text that looks like numbers', 'TEXT'];
  throw new Error(
    `${name} holds both ${values}, which a copy could not tell apart. ` +
      `Read it with a query that has CAST(${syntax.quote(name)} AS ${type}), or put it in excludeColumns`,
  );
}
