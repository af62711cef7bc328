import type { Column } from '../../sql/columns.ts';
import { diagnosticsIf, type Diagnostic } from '../../support/diagnostic.ts';
import { TABLE_PATH } from '../table-design.ts';
import type { NewColumn } from '../target.ts';
import { nativeTypesOf, type DriverDesign } from './design.ts';

/** A version held from the first of these up to the second, which is null while it still holds. */
export const VALID_FROM = 'valid_from';
export const VALID_TO = 'valid_to';

const isValidity = (name: string): boolean => name === VALID_FROM || name === VALID_TO;

/** For a table that keeps each version of a row. It is keyed by the key and `valid_from`, and has no other unique index. */
export function withHistory(design: DriverDesign, creates: boolean): DriverDesign {
  const { name, engine, server, existing } = design.shape;
  const instant = nativeTypesOf(engine).typeFor({ kind: 'instant', fraction: 6 }, { server });

  function additions(added: readonly NewColumn[]): ReturnType<DriverDesign['additions']> {
    const usual = design.additions(added);
    if (existing || !creates) return usual;
    const primaryKey = usual.columns.some((column) => column.primaryKey && !column.autoIncrement);
    const validity: Column[] = [
      { ...instant, name: VALID_FROM, nullable: false, primaryKey },
      { ...instant, name: VALID_TO, nullable: true },
    ];
    const indexes = usual.indexes.map((index) => ({ ...index, unique: false }));
    return { ...usual, columns: [...usual.columns, ...validity], indexes };
  }

  function tableDiagnostics(columns: readonly Column[]): Diagnostic[] {
    const hasOneVersion = existing?.facts?.indexes.find(
      (index) => index.unique && !index.columns.includes(VALID_FROM) && !index.columns.every(isNumbered),
    );
    const kept = columns.filter((column) => isValidity(column.name));
    const isCoarse = kept.some(({ type, fraction = Infinity }) => type !== 'datetime' || fraction < 3);
    const advice = 'Write the history to a new table, with create: true';
    return diagnosticsIf(
      [
        kept.length > 2,
        ['fields'],
        `${VALID_FROM} and ${VALID_TO} are the history's own. Give the field another target`,
      ],
      [
        kept.length < 2,
        TABLE_PATH,
        `${name} lacks ${VALID_FROM} or ${VALID_TO}, and so cannot keep a history. ${advice}`,
      ],
      [isCoarse, TABLE_PATH, `${VALID_FROM} and ${VALID_TO} must be timestamps that keep milliseconds`],
      [hasOneVersion, TABLE_PATH, `its index ${String(hasOneVersion?.name)} allows a row only one version. ${advice}`],
    );
  }

  const isNumbered = (column: string): boolean =>
    existing?.columns.some((one) => one.name === column && (one.autoIncrement ?? false)) ?? false;

  return {
    ...design,
    additions,
    columnsWith: (added) => [
      ...design.columnsWith(added),
      ...additions(added).columns.slice(design.additions(added).columns.length),
    ],
    tableDiagnostics: (columns) => [...design.tableDiagnostics(columns), ...tableDiagnostics(columns)],
    fills: (column) => isValidity(column.name) || design.fills(column),
    whyUnwritable: (column) =>
      isValidity(column.name)
        ? "is the history's own. Give it a field with another target"
        : design.whyUnwritable(column),
  };
}
