import { asCollection } from '../../connectors/specs.ts';
import { diagnosticsIf, type Diagnostic } from '../../support/diagnostic.ts';
import { deletesRows, type SyncSpec } from './schema.ts';

/** What a Mapping cannot ask of a collection that it writes. `isFiltered` is whether it reads only a part of its source. */
export function collectionDiagnostics(spec: SyncSpec, isFiltered: boolean): Diagnostic[] {
  const target = asCollection(spec.target);
  if (!target) return [];
  return [
    ...diagnosticsIf(
      [spec.mode === 'history', ['mode'], 'history needs a table for its target'],
      [spec.incremental, ['incremental'], 'needs a table for its target, where its cursor is kept with the rows'],
      [
        deletesRows(spec) && isFiltered && !target.filter,
        ['target'],
        'a mirror of a filtered source would delete every other document of the target. ' +
          'Say which are its own with target.filter, or write filter: {} if all are',
      ],
    ),
    ...spec.fields.flatMap(({ source, target: name = source }, index) =>
      diagnosticsIf([
        name !== source && name?.includes('.'),
        ['fields', index, 'target'],
        'would be a top-level field with a dot in its name. For a nested one, use the transformer structs.compose_struct',
      ]),
    ),
  ];
}
