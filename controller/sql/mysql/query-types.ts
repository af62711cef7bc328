import { z } from 'zod';
import { messageOf } from '../../support/redact.ts';
import { liveColumn, type Column } from '../columns.ts';
import type { Query, Selected } from '../dialect.ts';
import { fitsUnicode } from './codes.ts';

/** What COERCIBILITY gives for numbers, dates and other values that are not strings. */
const NOT_A_STRING = 5;
const MOST_DIGITS = 65;

const traits = z.tuple([z.string(), z.coerce.number()]);

/**
 * No function gives the type of an expression. Its collation tells text from the rest, and for the rest MariaDB
 * names the type when it refuses to compare it with a row. MySQL does not, so there the type stays unknown.
 */
export async function describeQuery(columns: readonly Selected[], blank: string, query: Query): Promise<Column[]> {
  const probes = columns.map(
    ({ sql }, index) => `CONCAT_WS('|', COLLATION(${sql}), COERCIBILITY(${sql})) AS c${index}`,
  );
  const [reply = {}] = await query(`SELECT VERSION() AS version, ${probes.join(', ')} FROM ${blank}`);

  async function describe({ sql, column }: Selected, index: number): Promise<Column> {
    const { name } = column;
    const [collation, coercibility] = traits.parse(String(reply[`c${index}`]).split('|'));
    // Only some character sets need care when they are read.
    if (collation !== 'binary' && coercibility !== NOT_A_STRING)
      return liveColumn({ name, native: 'text', ...(!fitsUnicode({ collation }) && { collation }) });
    if (!String(reply.version).includes('MariaDB')) return column;
    const declared = (await typeOf(sql, blank, query)).replace(/^tiny /, 'tinyint ');
    const [native = ''] = declared.split(' ');
    if (/char|blob|hex/.test(native)) return liveColumn({ name, native: 'blob' });
    if (native === 'bit') return liveColumn({ name, native, declared: 'bit(64)' });
    if (!/^(decimal|datetime|timestamp|time)$/.test(native)) return liveColumn({ name, native, declared });
    // In place of a null, a value takes on the column's places after the point.
    const filler = { decimal: '0', time: `TIME'00:00:00'` }[native] ?? `TIMESTAMP'2000-01-01 00:00:00'`;
    const [filled] = await query(`SELECT CAST(COALESCE(${sql}, ${filler}) AS CHAR) AS v FROM ${blank}`);
    const places = String(filled?.v).split('.')[1]?.length ?? 0;
    if (native === 'decimal') return liveColumn({ name, native, declared: `decimal(${MOST_DIGITS},${places})` });
    return liveColumn({ name, native, fraction: places });
  }
  return Promise.all(columns.map(describe));
}

async function typeOf(sql: string, blank: string, query: Query): Promise<string> {
  const refusal = await query(`SELECT ${sql} = ROW(0, 0) FROM ${blank}`).catch((error: unknown) => error);
  const [, type] = /data types (.+) and row for operation/.exec(messageOf(refusal)) ?? [];
  if (!type) throw new Error(`the type of ${sql} could not be found: ${messageOf(refusal)}`);
  return type;
}
