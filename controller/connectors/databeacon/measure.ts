import { z } from 'zod';
import { select, type Database } from '../../mesh/select.ts';
import type { Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { quote } from '../../sql/literals.ts';

/** What a value takes in a reply beside its text, and all that a short one takes. */
const CELL_BYTES = 16;

/** What the database says of some rows, at one moment. */
export interface Measure {
  rows: number;
  /** Roughly, in a reply. */
  bytes: number;
  widestRow: number;
  /** The most that the server can give of one value. */
  longestValue: number;
  /** The sum of the rows' hashes. */
  checksum?: bigint;
  /** A column in which some row has a code that Unicode lacks. */
  unreadable: string | undefined;
}

const amount = z.coerce.number().catch(0);
const measured = z.object({ n: amount, b: amount, w: amount, l: amount, u: amount, h: z.coerce.string().nullish() });

/** `rest` follows FROM. `hash` is an expression for each row. */
export async function measure(
  { hub, connection }: Database,
  values: readonly Selected[],
  rest: string,
  hash?: string,
): Promise<Measure> {
  const { engine } = connection;
  const { reading } = dialectOf(engine);
  const as = (sql: string, alias: string): string => `${sql} AS ${quote(engine, alias)}`;
  const lengths = values.filter(canBeLong).map(({ sql, column }) => `COALESCE(${reading.bytes(sql, column)}, 0)`);
  const losses = values.flatMap(({ sql, column }, index) => {
    const isLost = reading.lacksUnicode?.(column)?.(sql);
    return isLost ? [`WHEN ${isLost} THEN ${index + 1}`] : [];
  });
  const unreadable = losses.length ? `CASE ${losses.join(' ')} END` : '0';
  const each = [
    as(sum([String(values.length * CELL_BYTES), ...lengths]), 'b'),
    as(hash ?? '0', 'h'),
    as(unreadable, 'u'),
  ];
  const bytes = quote(engine, 'b');
  const hashes = quote(engine, 'h');
  const totals = [
    as('COUNT(*)', 'n'),
    as(`AVG(${bytes} * 1.0)`, 'b'),
    as(`MAX(${bytes})`, 'w'),
    as(reading.longestValue ?? '0', 'l'),
    as(`SUM(${hashes})`, 'h'),
    as(`MAX(${quote(engine, 'u')})`, 'u'),
  ];
  const [reply] = await select(
    hub,
    connection,
    `SELECT ${totals.join(', ')} FROM (SELECT ${each.join(', ')} FROM ${rest}) m`,
  );
  const { n, b, w, l, u, h } = measured.parse(reply);
  return {
    rows: n,
    bytes: n * b,
    widestRow: w,
    longestValue: l || Infinity,
    checksum: hash ? BigInt(h ?? 0) : undefined,
    unreadable: values[u - 1]?.column.name,
  };
}

function canBeLong({ column: { type, native } }: Selected): boolean {
  return /^(string|text|json)$/.test(type) && native !== 'uuid';
}

/** In halves, as databases limit how deep an expression can be. */
function sum(terms: readonly string[]): string {
  if (terms.length === 1) return String(terms[0]);
  const half = Math.ceil(terms.length / 2);
  return `(${sum(terms.slice(0, half))} + ${sum(terms.slice(half))})`;
}
