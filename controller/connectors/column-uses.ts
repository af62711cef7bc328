import { noSuchColumn } from '../rows/value.ts';
import type { Condition } from '../sql/where.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';

/** The uses that name none of the columns. */
export function missingColumns(
  uses: readonly [string | undefined, Path][],
  columns: readonly { name: string }[],
): Diagnostic[] {
  const names = columns.map(({ name }) => name);
  return uses.flatMap(([name, path]) =>
    name === undefined || names.includes(name) ? [] : [{ path, message: noSuchColumn(name, names) }],
  );
}

export function whereUses(where: readonly Condition[] | undefined, above: Path): [string, Path][] {
  return (where ?? []).map(({ column }, index) => [column, [...above, 'where', index, 'column']]);
}
