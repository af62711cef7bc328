import { createHmac } from 'node:crypto';
import { cellsOfLine, lineOf, mapBatches } from '../../rows/lines.ts';
import type { TableFacts } from '../../sql/catalog-rows.ts';
import { liveColumn, type Column } from '../../sql/columns.ts';
import { isNamed } from '../../sql/describe.ts';
import type { OpenRelation } from './reader.ts';

export const MASKS = ['hash', 'redact'] as const;
export type Mask = (typeof MASKS)[number];

const REDACTED = '***';
const HASH_LENGTH = 64;

/** The columns of one Connection that never leave its worker in clear. */
export interface Masking {
  /** `table` is absent for the source's query. */
  columns: readonly { table?: string | undefined; column: string; mask: Mask }[];
  key: () => Promise<string>;
}

export async function maskerFor(mask: Mask, key: Masking['key']): Promise<(text: string) => string> {
  if (mask === 'redact') return () => REDACTED;
  const secret = await key();
  return (text) => createHmac('sha256', secret).update(text).digest('hex');
}

export function looksMasked(mask: Mask, text: string): boolean {
  return mask === 'redact' ? text === REDACTED : text.length === HASH_LENGTH && /^[\da-f]*$/.test(text);
}

export function maskedColumn({ name, nullable, primaryKey }: Column, mask: Mask): Column {
  return liveColumn({
    name,
    native: 'varchar',
    length: HASH_LENGTH,
    nullable,
    primaryKey: primaryKey && mask !== 'redact',
  });
}

/** The relation as everything after the reader sees it, so that no field, expression or lookup can copy a value in clear. */
export async function masked(
  relation: OpenRelation,
  facts: TableFacts | undefined,
  { columns, key }: Masking,
): Promise<OpenRelation> {
  const own = columns.filter(({ table }) =>
    facts && table !== undefined ? isNamed(facts, table) : !facts && table === undefined,
  );
  if (!own.length) return relation;
  const maskers = new Map<string, (text: string) => string>();
  for (const { column, mask } of own) maskers.set(column, await maskerFor(mask, key));
  const isRedacted = (name: string): boolean => own.some(({ column, mask }) => column === name && mask === 'redact');
  const hash = own.some(({ mask }) => mask === 'hash') ? await maskerFor('hash', key) : undefined;
  const asMasked = (column: Column): Column => maskedColumn(column, isRedacted(column.name) ? 'redact' : 'hash');

  return {
    ...relation,
    columns: relation.columns.map((column) => (maskers.has(column.name) ? asMasked(column) : column)),
    uniqueKeys: relation.uniqueKeys.filter((names) => !names.some(isRedacted)),
    maskFingerprint: hash?.('version').slice(0, 8),
    summedLines: undefined,
    lines(wanted) {
      const unwrapped = wanted.map((column) => (maskers.has(column.name) ? { name: column.name } : column));
      const changes = wanted.flatMap(({ name, json }, index) => {
        const masker = maskers.get(name);
        return masker ? [{ index, json, masker }] : [];
      });
      const maskLine = (line: string): string => {
        const cells = cellsOfLine(line);
        for (const { index, json, masker } of changes) {
          const clear = cells[index] ?? null;
          const cell = clear === null ? null : masker(clear);
          cells[index] = json ? JSON.stringify({ v: cell }) : cell;
        }
        return lineOf(cells);
      };
      const clearLines = relation.lines(unwrapped);
      return changes.length ? mapBatches(clearLines, (lines) => lines.map(maskLine)) : clearLines;
    },
  };
}
