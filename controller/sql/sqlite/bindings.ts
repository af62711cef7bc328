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

/**
 * Reads a value by what `typeof` says of it, and otherwise as it is. Where the column asks for that, a value of another type
 * than a write would give it is marked.
 */
export function byStoredType(sql: string, column: Column, readers: Record<string, string>): string {
  const marked = `${syntax.text(LOOKALIKE)} || quote(${sql})`;
  const all = { ...readers };
  for (const [type, test] of Object.entries(column.lookalikes ? lookalikesOf(sql, column) : {}))
    all[type] = test === true ? marked : `CASE WHEN ${test} THEN ${marked} ELSE ${readers[type] ?? sql} END`;
  const cases = Object.entries(all).map(([type, reader]) => `WHEN '${type}' THEN ${reader}`);
  return `CASE typeof(${sql}) ${cases.join(' ')} ELSE ${sql} END`;
}

/** By what `typeof` says, the condition on which a value is one. A column's affinity converts some types by itself. */
function lookalikesOf(sql: string, column: Column): Record<string, string | true> {
  const { type, mixes, nominal, native = '', lookalikes } = column;
  const binding = bindingOf(column);
  if (binding === 'bytes') return { text: true, integer: true, real: true };
  const declared = nominal ?? native;
  if (/char|clob|text/.test(declared) && !declared.includes('int')) return { blob: true };

  const keepsAnyType = declared === '';
  // Other text matches no key of the source, and a mirror must be able to delete its row.
  const isKey = lookalikes === 'refused';
  if (binding === 'text') {
    const takesBlankForNull = (type === 'datetime' || type === 'json') && !isKey;
    return {
      blob: true,
      ...(keepsAnyType && { integer: true, real: true }),
      ...(takesBlankForNull && { text: `${sql} < '!' AND trim(${sql}, char(9, 10, 13, 32)) = ''` }),
    };
  }
  return {
    blob: true,
    text: mixes || (isKey && binding !== 'boolean') ? looksLikeNumber(sql) : true,
    ...(keepsAnyType && binding === 'real' && { integer: true }),
    ...(keepsAnyType && type !== 'decimal' && !mixes && { real: true }),
  };
}
