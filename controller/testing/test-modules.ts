import { engineRow, moduleRow } from '../connectors/modules/row-text.ts';
import { asModule } from '../connectors/specs.ts';
import { isSync } from '../kinds/sync-planning.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { convert, type Cell, type FieldType } from '../rows/convert.ts';
import { BadValue, textOf, type Value } from '../rows/value.ts';
import { isChosen, type ScratchModules } from '../scratch/scratch-modules.ts';
import type { Path } from '../support/diagnostic.ts';
import { errorAt, writtenRows, type TestCase, type Types } from './test-rows.ts';
import type { ModuleRows } from './test-spec.ts';

export async function giveModule(
  { test, modules, scope }: { test: TestCase; modules: ScratchModules; scope: MeshScope },
  given: ModuleRows,
  path: Path,
): Promise<void> {
  const uses = [...scope.resources.values()]
    .filter(isSync)
    .flatMap(({ spec }) => [spec.source, spec.target].flatMap((side) => asModule(side) ?? []));
  // The real module would be loaded in its place.
  if (given.options && !uses.some((use) => isChosen(use, given)))
    throw errorAt(test, [...path, 'options'], `nothing that this Test runs gives ${given.module} these options`);
  const { rows } = await writtenRows(test, given, path);
  modules.standIn(
    given,
    rows.map(({ row }) => Object.fromEntries(row)),
  );
}

/** The columns of the target, and a way to its rows. Undefined if no run has opened it. */
export async function writtenToModule(
  modules: ScratchModules,
  expected: ModuleRows,
): Promise<{ types: Types; read: (columns: readonly string[]) => Cell[][] } | undefined> {
  const written = await modules.written(expected);
  if (!written.length) return undefined;
  const texts = written.flatMap(({ rows }) => rows);
  const types = new Map(written.flatMap(({ fields }) => fields.map(({ name, type }) => [name, type] as const)));
  for (const name of texts.flatMap((text) => Object.keys(moduleRow(text))))
    if (!types.has(name)) types.set(name, 'text');
  return {
    types,
    read: (names) =>
      texts.map((text) => [...engineRow(text, names).row].map(([name, value]) => cellOf(value, types.get(name)))),
  };
}

/** What does not fit the type is compared as it stands. */
function cellOf(value: Value, type: FieldType = 'text'): Cell {
  try {
    return convert(value, type);
  } catch (error) {
    if (error instanceof BadValue) return textOf(value ?? '');
    throw error;
  }
}
