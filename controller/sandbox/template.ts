import { isRow, needsRealMesh, textOf, type Row } from './values.ts';

const TAG = /\{~(\w+):(.*?)~\}/gs;
const STEP = /\[["'`](.*?)["'`]\]|\[(\d+)\]|([^.[\]]+)/g;

/** Follows an address such as `Rows[0].n` or `Record["a.b"]`. */
export function valueAt(root: unknown, address: string): unknown {
  let value = root;
  for (const [, quoted, index, name] of address.matchAll(STEP)) {
    const key = quoted ?? index ?? name ?? '';
    value = isRow(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }
  return value;
}

/** Always yields text, so null becomes `""` and an object `[object Object]`. */
export function render(template: string, record: unknown): string {
  return template.replace(TAG, (_tag, name: string, argument: string) => {
    if (name !== 'D' && name !== 'Data') throw needsRealMesh(`The template tag {~${name}:…~}`);
    const [address = '', fallback = ''] = argument.trim().split(':');
    const text = textOf(valueAt({ Record: record }, address) ?? '');
    return text === '' || text === 'undefined' ? fallback : text;
  });
}

/**
 * The narrower grammar of most GUID templates: `{~D:Scope.column~}` is filled from `scopes`, and anything else stays
 * as written.
 */
export function fillColumns(template: string, scopes: Record<string, Row>, clean = (text: string) => text): string {
  return template.replace(/\{~D:(Record|Source|Related)\.(\w+)~\}/g, (token, scope: string, column: string) => {
    const row = scopes[scope];
    return row ? clean(textOf(row[column] ?? '')) : token;
  });
}

export const underscored = (text: string): string => text.replace(/\W/g, '_');

/** The scope and column of a template that is one token and nothing else. */
export function loneToken(template: string): { scope: string; column: string } | undefined {
  const [, scope, column] = /^\{~D:(Record|Source|Related)\.(\w+)~\}$/.exec(template) ?? [];
  return scope && column ? { scope, column } : undefined;
}
