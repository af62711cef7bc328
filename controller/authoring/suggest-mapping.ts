import { whyUnwritable } from '../connectors/databeacon/column-names.ts';
import type { FoundTable } from './inventory.ts';
import { isNumeric, isTextual } from '../rows/convert.ts';
import { noSuchColumn } from '../rows/value.ts';
import { UNKNOWN_SERVER } from '../sql/catalog-rows.ts';
import { describeColumn, type Column } from '../sql/columns.ts';
import { isMeadowTable, isStamped } from '../sql/soft-delete.ts';
import { groupBy } from '../support/collections.ts';
import type { FieldSpec } from '../sync/spec/schema.ts';

export type Shape = Pick<FoundTable, 'name' | 'columns'> & { connection: { engine: string; declaredAs?: string } };

export interface Draft {
  fields: FieldSpec[];
  /** What a person should look at before it is applied. */
  notes: string[];
}

interface Pair {
  from: Column;
  to: Column;
}

const folded = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** From the surest to the loosest. Each gives what two columns must have in common. */
const LIKENESSES: ((column: string, table: string) => string)[] = [
  (column) => column,
  folded,
  (column, table) => {
    const name = folded(column);
    const own = folded(table).replace(/s$/, '');
    return name.startsWith(own) ? name.slice(own.length) : name.endsWith(own) ? name.slice(0, -own.length) : name;
  },
];

/** The fields of a Mapping between two tables. `keys` are source columns; without any, the tables' own keys decide. */
export function draftFields(source: Shape, target: Shape, keys: readonly string[] = []): Draft {
  const database = { engine: target.connection.engine, server: UNKNOWN_SERVER };
  const isOnWorker = target.connection.declaredAs !== undefined && !isMeadowTable(target.columns);
  const writable = target.columns.filter((column) => !(isOnWorker ? column.computed : whyUnwritable(column, database)));
  const pairs = pairsOf(source, target, writable);
  const key = keys.length ? keys.map((name) => statedKey(name, source, pairs)) : naturalKey(source, target, pairs);

  const fields = pairs.map((pair) => ({
    source: pair.from.name,
    target: pair.to.name === pair.from.name ? undefined : pair.to.name,
    key: key.includes(pair) || undefined,
  }));
  const isOwn = (column: Column, { name, columns }: Shape): boolean =>
    !isMeadowTable(columns) || (!isStamped(column) && column.name !== `GUID${name}`);
  const unread = source.columns.filter((one) => isOwn(one, source) && !pairs.some(({ from }) => from === one));
  const unfilled = writable.filter((one) => isOwn(one, target) && !pairs.some(({ to }) => to === one));
  const isRequired = ({ nullable, defaultSql }: Column): boolean => nullable === false && defaultSql === undefined;
  const listed = (what: string, columns: readonly Column[]): string[] =>
    columns.length ? [`${what}: ${columns.map(({ name }) => name).join(', ')}`] : [];
  const notes = [
    ...(key.length ? [] : ['No key was found. Give key: true to the fields that identify a row, or use --key.']),
    ...listed(`Not read from ${source.name}`, unread),
    ...listed(`Not written in ${target.name}`, unfilled),
    ...listed('These take no null and have no default, so each needs a field', unfilled.filter(isRequired)),
    ...pairs.filter(mayNotFit).map(({ from, to }) => {
      return `${from.name} is ${describeColumn(from)}, and may not fit ${to.name}, which is ${describeColumn(to)}`;
    }),
  ];
  return { fields, notes };
}

/** In the order of the source's columns. Where two could be meant, neither is taken. */
function pairsOf(source: Shape, target: Shape, writable: readonly Column[]): Pair[] {
  const partners = new Map<Column, Column>();
  for (const likeness of LIKENESSES) {
    const taken = new Set(partners.values());
    const free = groupBy(
      writable.filter((column) => !taken.has(column)),
      ({ name }) => likeness(name, target.name),
    );
    const single = source.columns.filter((column) => !partners.has(column));
    for (const [mark, [from, twin]] of groupBy(single, ({ name }) => likeness(name, source.name))) {
      const [to, rival] = free.get(mark) ?? [];
      if (mark && to && !twin && !rival) partners.set(from, to);
    }
  }
  return source.columns.flatMap((from) => {
    const to = partners.get(from);
    return to ? [{ from, to }] : [];
  });
}

function statedKey(name: string, source: Shape, pairs: readonly Pair[]): Pair {
  const pair = pairs.find(({ from }) => from.name === name);
  if (pair) return pair;
  const names = source.columns.map((column) => column.name);
  const cause = names.includes(name) ? 'no column of the target that can be written is like it' : '';
  throw new Error(`--key ${name}: ${cause || noSuchColumn(name, names)}`);
}

/** Only what is known to be unique: the primary key of either table, or Meadow's GUID. */
function naturalKey(source: Shape, target: Shape, pairs: readonly Pair[]): Pair[] {
  const candidates = [
    target.columns.filter(({ primaryKey }) => primaryKey),
    source.columns.filter(({ primaryKey }) => primaryKey),
    source.columns.filter(({ name }) => name === `GUID${source.name}`),
  ];
  for (const columns of candidates) {
    const paired = pairs.filter(({ from, to }) => columns.includes(from) || columns.includes(to));
    if (columns.length && paired.length === columns.length) return paired;
  }
  return [];
}

function mayNotFit({ from, to }: Pair): boolean {
  if (isTextual(to.type)) return isTextual(from.type) && Number(to.size) < Number(from.size ?? Infinity);
  if (isNumeric(from.type) && isNumeric(to.type))
    return from.type !== to.type && from.type !== 'integer' && to.type !== 'decimal';
  return from.type !== to.type && !(from.type === 'boolean' && isNumeric(to.type));
}
