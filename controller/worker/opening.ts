import { tableFor } from '../graphs/sync-create.ts';
import { targetFlaws } from '../graphs/sync-flaws.ts';
import type { SyncSpec, TableTargetSpec } from '../graphs/sync-spec.ts';
import { ensureIndex } from '../mesh/objects/table-index.ts';
import { ensureTable, writeTable } from '../mesh/objects/table.ts';
import { openTable, type OpenTable } from '../mesh/table-shape.ts';
import { awaitWorkInHand } from '../mesh/work-in-hand.ts';
import { isNumeric, type FieldType } from '../rows/convert.ts';
import { BadValue, show } from '../rows/value.ts';
import { openFileTarget } from './files/target.ts';
import type { Readable } from './readable.ts';
import { failIfAny, openSource } from './reading.ts';
import type { Run } from './run.ts';
import { sourcedFields, type SourcedField } from './schema-map.ts';
import { survey } from './survey.ts';
import { tableTarget } from './table-target.ts';
import type { Field, Target } from './target.ts';

export interface Sides {
  source: Readable;
  target: Target;
  fields: (Field & SourcedField)[];
}

/** Opens both sides, and settles each field's type: its own, else that of the target's column, else the source's. */
export async function openSides(run: Run): Promise<Sides> {
  const { spec } = run;
  const typed = (fields: readonly SourcedField[], typeAt?: (name: string) => FieldType | undefined): Sides['fields'] =>
    fields.map((field) => {
      const stored = isReshaped(spec, field.target) ? undefined : typeAt?.(field.target);
      const type = field.type ?? stored ?? (typeAt ? undefined : field.heading?.type) ?? 'string';
      const guessed = !field.type && isNumeric(type) && 'create' in spec.target && spec.target.create;
      return { ...field, type, valueIn: guessed ? keepingZeros(field.valueIn) : field.valueIn };
    });

  if ('file' in spec.target) {
    const source = await openSource(run, spec.source);
    const fields = typed(await sourcedFields(run, source, undefined));
    return { source, fields, target: await openFileTarget(run, spec.target, fields) };
  }
  const [source, existing] = await Promise.all([openSource(run, spec.source), findTable(run, spec.target)]);
  const fields = await sourcedFields(run, source, existing?.columns);
  const { table, complete } = await completed(run, spec.target, { source, fields, existing });
  failIfAny(targetFlaws(spec, fields, table, true));
  const target = tableTarget(run, spec.target, table, complete ? table : existing);
  return { source, target, fields: typed(fields, (name) => target.column(name).type) };
}

/** A column that was made for numbers because the first codes looked like them must not turn a later 007 into 7. */
function keepingZeros(valueIn: SourcedField['valueIn']): SourcedField['valueIn'] {
  return (row) => {
    const value = valueIn(row);
    if (typeof value !== 'string' || !/^\s*(\+|-?0\d)/.test(value)) return value;
    throw new BadValue(`${show(value)} would lose its beginning in a column of numbers. Make that text, or set type`);
  };
}

/** Whether a transformer names the column, and so what is compared need not be of the type that is stored. */
function isReshaped({ insertionTransformers, destinationTransformers }: SyncSpec, column: string): boolean {
  return JSON.stringify([insertionTransformers, destinationTransformers]).includes(JSON.stringify(column));
}

async function findTable(run: Run, { connection: name, table }: TableTargetSpec): Promise<OpenTable | undefined> {
  const { hub, unsettled, signal } = run.surroundings;
  const connection = await run.connection(name);
  if (unsettled && !run.options.show) await awaitWorkInHand(hub, connection.beacon, signal);
  return openTable(hub, connection, table);
}

/** The table with all the columns that `create` gives it. A run that will write nothing makes none of them. */
async function completed(
  run: Run,
  spec: TableTargetSpec,
  { source, fields, existing }: { source: Readable; fields: readonly SourcedField[]; existing?: OpenTable },
): Promise<{ table: OpenTable; complete: boolean }> {
  const { hub } = run.surroundings;
  const connection = await run.connection(spec.connection);
  const isNew = ({ name }: { name: string }): boolean => !existing?.columns.some((column) => column.name === name);
  const lacking = fields.filter(({ target }) => isNew({ name: target }));
  if (existing && !(spec.create && lacking.length)) return { table: existing, complete: true };
  if (!spec.create)
    throw new Error(`there is no table "${spec.table}" in ${connection.slug}. Set target.create to make it`);

  const found = await survey(run, source, lacking, connection.engine);
  const made = tableFor(spec.table, found.fields, connection.engine);
  const added = made.columns.filter((column) => !existing || !column.role);
  const future = { hub, connection, name: spec.table, columns: [...(existing?.columns ?? []), ...added] };
  failIfAny(targetFlaws(run.spec, fields, future, true));
  if (run.options.show || (found.hasBadRows && !run.spec.continueOnError)) return { table: future, complete: false };

  const desired = { ...connection, table: spec.table, columns: added };
  await (existing ? ensureTable(hub, connection, desired) : writeTable(hub, connection, { desired }));
  for (const index of made.indexes) await ensureIndex(hub, connection, { ...desired, ...index });
  const table = await openTable(hub, connection, spec.table);
  if (!table) throw new Error(`the mesh reported success, but made no table ${spec.table}`);
  return { table, complete: true };
}
