import type { Column } from './objects/columns.ts';
import { quote } from './sql.ts';

/** Whether it is the column by which Meadow marks a row as deleted. Endpoints hide such rows, and SQL does not. */
export function isDeletedFlag({ name, type }: Column): boolean {
  return name === 'Deleted' && /^(integer|bigint|boolean|decimal)$/.test(type);
}

/** The condition, where the table needs one, that leaves out soft-deleted rows. */
export function liveOnly(engine: string, columns: readonly Column[] = [], alias?: string): string[] {
  const flag = (alias ? `${alias}.` : '') + quote(engine, 'Deleted');
  return columns.some(isDeletedFlag) ? [`(${flag} IS NULL OR ${flag} = ${engine === 'PostgreSQL' ? "'0'" : '0'})`] : [];
}
