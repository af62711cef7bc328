import { typeOf } from '../connectors/column-values.ts';
import type { Source } from '../connectors/source.ts';
import type { KeptTypes } from '../connectors/target.ts';
import { isTextual, type FieldType } from '../rows/convert.ts';
import { typeWith, type TypeOfValues } from '../rows/value-types.ts';
import type { SourcedField } from './field-values.ts';
import { watchValues, type Watcher } from './new-columns.ts';
import type { SyncRun } from './run.ts';

/**
 * By position, the type of each field for a target that stores a value with its type, so that a number stays a number.
 * Where nothing declares one, it is that of the field's values, for which the source is read once more.
 */
export async function typesToKeep(
  run: SyncRun,
  source: Source,
  fields: readonly SourcedField[],
  kept: KeptTypes,
): Promise<TypeOfValues[]> {
  const types: (TypeOfValues | undefined)[] = fields.map((field) => statedType(field, source, kept));
  const watchers = fields.flatMap((field, index): Watcher[] =>
    types[index] ? [] : [{ field, see: (value) => void (types[index] = typeWith(types[index], value)) }],
  );
  await watchValues(run, source, watchers);
  return types.map((type) => type ?? 'string');
}

function statedType(field: SourcedField, source: Source, { stored, areFixed }: KeptTypes): FieldType | undefined {
  if (field.type) return field.type;
  const inTarget = stored.get(field.target);
  if (areFixed && inTarget && !isTextual(inTarget)) return inTarget;
  // Text that people type says nothing of its type.
  if (source.editedFile !== undefined && field.readNumber && inTarget) return inTarget;
  return field.heading?.type ?? declaredType(field) ?? (areFixed ? inTarget : undefined);
}

/** A query gives a list or a struct for an array or a record, which count as text. */
function declaredType({ declared }: SourcedField): FieldType | undefined {
  if (!declared) return undefined;
  const { column, engine } = declared;
  return column.type !== 'text' || /(text|char|varying)$/.test(column.native ?? '')
    ? typeOf(column, engine)
    : undefined;
}
