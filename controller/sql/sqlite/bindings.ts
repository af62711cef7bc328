import { isBinary, type Column } from '../columns.ts';
import { LOOKALIKE } from '../lookalikes.ts';
import { syntax } from './syntax.ts';
import type { Binding } from './values.ts';

export function bindingOf(column: Column): Binding {
  const { type, native, mixes } = column;
  if (isBinary(column)) return 'bytes';
  if (type === 'boolean') return 'boolean';
  if (type !== 'integer' && type !== 'bigint' && type !== 'decimal' && !mixes) return 'text';
  return native === 'real' ? 'real' : 'number';
}

/** Beside a number, text is converted only if all of it is one. */
export function looksLikeNumber(sql: string): string {
  return `(CAST(${sql} AS NUMERIC) = ${sql} OR ${sql} IN ('Infinity', '-Infinity'))`;
}

/** `text` reads the value. Where the column asks for it, one of another type than a write would give it is marked. */
export function markingLookalikes(sql: string, column: Column, text: string): string {
  if (!column.lookalikes) return text;
  const cases = Object.entries(lookalikesOf(sql, column)).map(([type, test]) => `WHEN '${type}' THEN ${test}`);
  const marked = `${syntax.text(LOOKALIKE)} || quote(${sql})`;
  return `CASE WHEN CASE typeof(${sql}) ${cases.join(' ')} END THEN ${marked} ELSE ${text} END`;
}

/** By what `typeof` says, the condition on which a value is one. A column's affinity converts some types by itself. */
function lookalikesOf(sql: string, column: Column): Record<string, string> {
  const { type, mixes, nominal, native = '', lookalikes } = column;
  const binding = bindingOf(column);
  if (binding === 'bytes') return { text: '1', integer: '1', real: '1' };
  const declared = nominal ?? native;
  if (/char|clob|text/.test(declared) && !declared.includes('int')) return { blob: '1' };

  const keepsAnyType = declared === '';
  // Other text matches no key of the source, and a mirror must be able to delete its row.
  const isKey = lookalikes === 'refused';
  if (binding === 'text') {
    const takesBlankForNull = (type === 'datetime' || type === 'json') && !isKey;
    return {
      blob: '1',
      ...(keepsAnyType && { integer: '1', real: '1' }),
      ...(takesBlankForNull && { text: `trim(${sql}, char(9, 10, 13, 32)) = ''` }),
    };
  }
  return {
    blob: '1',
    text: mixes || (isKey && binding !== 'boolean') ? looksLikeNumber(sql) : '1',
    ...(keepsAnyType && binding === 'real' && { integer: '1' }),
    ...(keepsAnyType && type !== 'decimal' && !mixes && { real: '1' }),
  };
}
