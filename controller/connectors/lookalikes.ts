import type { Column } from '../sql/columns.ts';
import { dialectOf } from '../sql/dialects.ts';
import type { TargetField } from './target.ts';

/** Whether the field copies between columns that both have two codes for one text, so that one could become the other. */
export function sharesTwinCodes({ declared }: TargetField, column: Column, engine: string): boolean {
  const { twinCodes } = dialectOf(engine).reading;
  const codes = twinCodes?.(column);
  return codes !== undefined && declared?.engine === engine && twinCodes?.(declared.column) === codes;
}

/**
 * A target's column as it is read. A marked value equals none of the source's, and so is written again. That cannot be done
 * to a key, or to a column by which a row is found: `isAddress`.
 */
export function showingLookalikes(
  column: Column,
  engine: string,
  fields: readonly TargetField[],
  isAddress: boolean,
): Column {
  const field = fields.find(({ target, isExact }) => isExact && target === column.name);
  if (!field) return column;
  // Either code of a character is right for text that has no such codes.
  const mayHaveAny =
    dialectOf(engine).writing.holdsAnything === true ||
    column.native === 'enum' ||
    (!field.type && sharesTwinCodes(field, column, engine));
  return mayHaveAny ? { ...column, lookalikes: field.key || isAddress ? 'refused' : 'marked' } : column;
}
