import type { Server } from './catalog-rows.ts';
import { liveColumn, type Column } from './columns.ts';

/** A type in terms that every database has. */
export type PortableType =
  | { kind: 'boolean' | 'date' | 'binary' | 'json' | 'uuid' }
  | { kind: 'integer' | 'float'; bits: number }
  | { kind: 'decimal'; precision?: number | undefined; scale?: number | undefined }
  | { kind: 'time' | 'datetime' | 'instant'; fraction: number }
  | { kind: 'text'; length?: number | undefined };

/** A column without its name, as the catalog will describe it once it is made. */
export type ColumnDesign = Omit<Column, 'name'>;

export interface Placement {
  server: Server;
  /** For a column of a key or an index, how many columns that has. */
  keyParts?: number | undefined;
}

/** The columns that a worker makes itself. */
export interface NativeTypes {
  typeFor: (wanted: PortableType, placement: Placement) => ColumnDesign;
  /**
   * The very type of a column of this same kind of database. Undefined where the target may lack it. The description may
   * have come through the hub, so only a type that is known to be one goes into a statement.
   */
  copyOf: (column: Column, placement: Placement) => ColumnDesign | undefined;
  /** Where a row has a limit that the columns together can pass. Those that are `fixed` stay as they are. */
  fitInRow?: (columns: readonly Column[], fixed: readonly string[]) => Column[];
  /** The same for a key, of which these are the columns. */
  fitInKey?: (columns: readonly Column[]) => Column[];
  isNameTooLong: (name: string) => boolean;
  /** What follows ALTER TABLE to give a column this type and nullability. Absent where columns hold any value. */
  alterColumn?: (quoted: string, column: Column) => string;
  /** Follows the name of an id that the database numbers. */
  autoIncrementKey: string;
  /** Follows the list of columns. */
  tableOptions?: string;
}

/** From a type as it is written in SQL. */
export function designOf(declared: string, more: Partial<Parameters<typeof liveColumn>[0]> = {}): ColumnDesign {
  const { name, ...design } = liveColumn({ name: '', native: declared.replace(/\(.*\)/, ''), declared, ...more });
  return design;
}

/** What a column holds, without the part that it plays in its own table. */
export function typeOnly(column: Column): ColumnDesign {
  const {
    name,
    nullable,
    primaryKey,
    role,
    autoIncrement,
    changesOnUpdate,
    computed,
    defaultSql,
    zone,
    nominal,
    ...type
  } = column;
  return type;
}

export function wholeNumberType(bits: number): string {
  if (bits > 64) return 'numeric(20,0)';
  return bits > 32 ? 'bigint' : bits > 16 ? 'integer' : 'smallint';
}
