import type { Column } from './columns.ts';
import { quote, syntaxOf } from './literals.ts';

const AUDIT = /^(CreateDate|CreatingIDUser|UpdateDate|UpdatingIDUser|Deleted|DeleteDate|DeletingIDUser)$/;

/** By name alone, as a databeacon knows them. It sets them itself in any table that it writes to. */
export function isAuditColumn(name: string): boolean {
  return AUDIT.test(name);
}

/** Whether a write through the table's endpoint sets the column by itself, whatever is sent. */
export function isStamped(column: Column): boolean {
  return (
    isAuditColumn(column.name) || (column.primaryKey === true && (column.autoIncrement ?? column.role !== undefined))
  );
}

/** Whether the table follows Meadow's conventions. In any other, a column such as `Deleted` or `CreateDate` is data. */
export function isMeadowTable(columns: readonly Column[]): boolean {
  const names = new Set(columns.map(({ name }) => name));
  return columns.some(
    ({ name }) => (isAuditColumn(name) && name.endsWith('IDUser')) || (name.startsWith('ID') && names.has(`GU${name}`)),
  );
}

/** Whether it could be the column by which Meadow marks a row as deleted. Endpoints hide such rows, and SQL does not. */
export function isDeletedFlag({ name, type }: Column): boolean {
  return name === 'Deleted' && /^(integer|bigint|boolean|decimal)$/.test(type);
}

/** The condition that a row with such a flag is not deleted. */
export function notDeleted(engine: string, alias?: string): string {
  const flag = (alias ? `${alias}.` : '') + quote(engine, 'Deleted');
  return `(${flag} IS NULL OR ${flag} = ${syntaxOf(engine).typesQuotedText ? "'0'" : '0'})`;
}

/** The condition, where the table is Meadow's and needs one, that leaves out soft-deleted rows. */
export function liveOnly(engine: string, columns: readonly Column[] = [], alias?: string): string[] {
  return isMeadowTable(columns) && columns.some(isDeletedFlag) ? [notDeleted(engine, alias)] : [];
}
