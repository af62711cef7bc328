import { missingColumns } from '../connectors/column-uses.ts';
import { asQuery } from '../connectors/specs.ts';
import { isRecord } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { mentions, type SyncSpec } from '../sync/spec/schema.ts';

/** The settings in which most transformers name the column that they make. */
const OUTPUT_SETTINGS = ['outField', 'outFields', 'field', 'targetField'];

/** The columns that the fields take from the source. A transformer makes none that its config does not name. */
function sourceUses({ fields, sourceTransformers }: SyncSpec): [string, Path][] {
  return fields.flatMap((field, index) =>
    [field.source, ...Object.values(field.lookup?.match ?? {})]
      .filter((name) => name !== undefined)
      .filter((name) => !mentions(sourceTransformers, name))
      .map((name): [string, Path] => [name, ['fields', index, field.lookup ? 'lookup' : 'source']]),
  );
}

/** The fields that name a column which the source cannot have. `columns` is for a table whose columns are known. */
export function sourceNameDiagnostics(spec: SyncSpec, columns: readonly { name: string }[] | undefined): Diagnostic[] {
  if (columns) return missingColumns(sourceUses(spec), [...columns, ...madeBy(spec)]);
  const query = asQuery(spec.source)?.query;
  return query === undefined ? [] : misspeltInQuery(spec, query);
}

function madeBy({ sourceTransformers }: SyncSpec): { name: string }[] {
  return sourceTransformers
    .flatMap(({ config }) => (isRecord(config) ? OUTPUT_SETTINGS.flatMap((setting) => config[setting]) : []))
    .filter((name) => typeof name === 'string')
    .map((name) => ({ name }));
}

/** A plan runs no query. But one with no `*` spells out its columns, so a name that is only close to one is a slip. */
function misspeltInQuery(spec: SyncSpec, query: string): Diagnostic[] {
  if (query.replaceAll('(*)', '').includes('*')) return [];
  const words = query.match(/[\p{L}\p{N}_$]+/gu) ?? [];
  const text = query.toLowerCase();
  return sourceUses(spec).flatMap(([name, path]) => {
    const suggestion = text.includes(name.toLowerCase()) ? '' : suggest(name, words);
    const message = `the query does not name a column "${name}".${suggestion} Otherwise name the column with AS`;
    return suggestion ? [{ path, message }] : [];
  });
}
