import type { CatalogScope } from './dialect.ts';
import type { Syntax } from './syntax.ts';

export function limit(count: number, offset: number): string {
  return `LIMIT ${count}${offset ? ` OFFSET ${offset}` : ''}`;
}

export function fetchNext(count: number, offset: number): string {
  return `OFFSET ${offset} ROWS FETCH NEXT ${count} ROWS ONLY`;
}

export function repeated(count: number, text: string, between: string): string {
  return Array(count).fill(text).join(between);
}

/** The condition for the tables of a scope, from the catalog's expressions for a table. */
export function inScope(
  { text }: Syntax,
  { schemas, names, everything }: CatalogScope,
  table: { schema: string; name: string; isInDefaultSchema: string },
): string {
  const list = (values: readonly string[]): string => values.map(text).join(', ');
  const places = [
    table.isInDefaultSchema,
    ...(schemas.length ? [schemas === 'all' ? '1 = 1' : `${table.schema} IN (${list(schemas)})`] : []),
  ];
  return `(${places.join(' OR ')})${everything ? '' : ` AND ${table.name} IN (${list(names)})`}`;
}
