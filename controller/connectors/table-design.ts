import type { TargetShape } from '../mesh/open-table.ts';
import type { Column } from '../sql/columns.ts';
import type { ColumnDesign } from '../sql/native-types.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import type { Heading } from './source.ts';
import type { NewColumn, TargetField, TypedField } from './target.ts';

export const TABLE_PATH = ['target', 'table'];

export interface Widening {
  /** A type that holds the values of the column, and the source's too. */
  storage?: ColumnDesign;
  /** Where there is none: the two types, in words. */
  mismatch?: string;
}

/** What a connector can do with one target table, and what it would make of it. A plan and a run judge by the same. */
export interface TableDesign {
  shape: TargetShape;
  /** Whether a new column is named in letters, digits and underscores, and not just as its source is. */
  needsPlainNames: boolean;
  /** The column for each field that names none, where that is not the field's usual one. */
  otherNames<Field extends TargetField>(unnamed: readonly Field[], stated: readonly string[]): Map<Field, string>;
  /** The columns in which the table keeps its own record of when and by whom its rows were written. */
  auditColumns: readonly string[];
  /** Whether a source's column of this name is left out, as the database computes the target's. */
  isComputed(name: string): boolean;

  /** `columns` are those that it has, or will have. */
  tableDiagnostics(columns: readonly Column[]): Diagnostic[];
  columnDiagnostics(column: Column, isLeftOut: boolean): Diagnostic[];
  /** Follows the column's name, and ends in the way out. */
  whyUnwritable(column: Column): string | undefined;
  /** Another way out of what `whyUnwritable` says, if there is one. */
  wayOut?: string;
  /** Whether an insert that leaves the column out gives it a value of the connector's own. */
  fills(column: Column): boolean;

  /** The new column for a field. `fields` are all of the Mapping's. */
  storageFor: (field: TypedField, fields: readonly TargetField[]) => ColumnDesign;
  /** The same for the values of a database's column. Unless it `holdsAll`, a few of them, such as NaN, may not fit. */
  storageForDeclared(
    field: TargetField & Required<Pick<Heading, 'declared'>>,
    fields: readonly TargetField[],
  ): { storage: ColumnDesign; holdsAll: boolean };
  /** What must become of a field's column, now that its source is as it is. Absent where columns stay as they are. */
  widening?: (field: TargetField, fields: readonly TargetField[]) => Widening;
  /** Whether a column that no field fills must be one that the source has lost. */
  hasOnlyCopiedColumns?: boolean;
  /** Such a column as the database will describe it. */
  asCreated(storage: ColumnDesign): Column;
  /** Its columns, as they will be once it has the new ones. */
  columnsWith(added: readonly NewColumn[]): readonly Column[];
}
