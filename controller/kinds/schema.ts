import { z } from 'zod';
import { MONGODB } from '../connectors/mongodb/spec.ts';
import type { NewTable } from '../connectors/databeacon/new-table.ts';
import { identifier, type ConnectionRef } from '../mesh/names.ts';
import { connectionId } from '../mesh/objects/connection.ts';
import { isType } from '../mesh/objects/object.ts';
import { indexName, indexObject } from '../mesh/objects/table-index.ts';
import { table as tableType, tableId, tableObject, type TableSpec } from '../mesh/objects/table.ts';
import { COLUMN_TYPES, meadowColumns, type Column } from '../sql/columns.ts';
import { DIALECTS } from '../sql/dialects.ts';
import { repeats } from '../support/collections.ts';
import { diagnosticsIf, refinement, type Diagnostic } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { connectionKind, refOf } from './connection.ts';
import { askingAbout, withWorkers } from './direct.ts';
import { placed } from './fields.ts';
import { find, kind, throwIfAny, type Context, type Resource, type Wanted } from './kind.ts';
import { connectionReference } from './references.ts';
import { engineOf } from './sync-planning.ts';

// PostgreSQL cuts names at 63 bytes, and a table's longest is that of the index on its GUID column.
const tableName = identifier.max(54);

const column = z
  .strictObject({
    name: identifier.max(63),
    type: z.enum(COLUMN_TYPES),
    size: z.int().min(1).max(65_535).optional(),
    precision: z.int().min(1).max(38).optional(),
    scale: z.int().min(0).max(30).optional(),
    nullable: z.boolean().optional(),
  })
  .refine(({ type, size }) => size === undefined || type === 'string', {
    path: ['size'],
    error: 'goes only with type string. A decimal takes precision and scale',
  })
  .refine(
    ({ type, precision, scale }) =>
      (precision ?? scale) === undefined || (type === 'decimal' && Number(scale) <= Number(precision)),
    'precision and scale go together, with type decimal, and scale cannot be the larger',
  );

const table = z.strictObject({
  name: tableName,
  columns: z.array(column).max(1000),
  indexes: z
    .array(z.strictObject({ columns: z.array(identifier).min(1), unique: z.boolean().default(false) }))
    .default([]),
});
type Table = z.infer<typeof table>;

const spec = z.strictObject({
  ...placed,
  connection: z.string(),
  tables: z.array(table.superRefine(refinement(tableDiagnostics))).min(1),
});
export type SchemaManifest = z.infer<typeof spec>;

export const schemaKind = kind({
  name: 'Schema',
  spec,
  infrastructure: true,
  printerColumns: { Connection: 'connection' },
  references: (spec) => connectionReference(spec, []),

  claims: ({ spec }) =>
    spec.tables.map(({ name }, index) => ({
      what: `the table ${spec.connection}.${name}`,
      path: ['tables', index, 'name'],
      advice: 'Declare it once',
    })),

  diagnostics: ({ spec }, scope) =>
    diagnosticsIf([
      withWorkers(scope, spec.connection)?.spec.type === MONGODB,
      ['connection'],
      `Connection/${spec.connection} is of type ${MONGODB}, and has no tables. A Mapping makes a collection with target.create`,
    ]),

  compile(resource, context) {
    const connection = find(context, connectionKind, resource.spec.connection);
    const ref = refOf(connection);
    const engine = engineOf(connection, context);
    const cannotCreate = DIALECTS[engine] && !DIALECTS[engine].writing.created;
    throwIfAny(
      diagnosticsIf([
        cannotCreate,
        ['connection'],
        `a databeacon cannot make tables in ${engine}. Make them in the database`,
      ]),
    );
    throwIfAny(renameDiagnostics(resource, ref, context));
    const maker = askingAbout(resource, resource.spec, connection);
    return tablesOf(resource.spec).flatMap(({ indexes, ...declared }) =>
      tableWithIndexes({ ...ref, ...declared, ...(maker && { maker }) }, indexes),
    );
  },
});

export function tablesOf({ tables }: SchemaManifest): (NewTable & { table: string })[] {
  return tables.map(({ name, columns, indexes }) => ({
    table: name,
    columns: [...meadowColumns(name), ...columns.map(toColumn)],
    indexes: indexes.map(({ columns: on, unique }) => ({ name: indexName(name, on, unique), on, unique })),
  }));
}

export function tableWithIndexes(
  spec: TableSpec,
  indexes: readonly { name: string; on: readonly string[]; unique: boolean }[],
): Wanted[] {
  return [
    { ...tableObject(spec), needs: [connectionId(spec)] },
    ...indexes.map((index) => ({ ...indexObject({ ...spec, ...index }), needs: [tableId(spec)] })),
  ];
}

/** By table, the names of the declared columns. */
export function declaredColumns({ tables }: SchemaManifest): Record<string, string[]> {
  return Object.fromEntries(tables.map(({ name, columns }) => [name, columns.map((one) => one.name)]));
}

function toColumn({ name, type, size, precision, scale, nullable }: z.infer<typeof column>): Column {
  return { name, type, nullable, size: precision === undefined ? size : `${precision},${String(scale)}` };
}

function tableDiagnostics({ name, columns, indexes }: Table): Diagnostic[] {
  const added = meadowColumns(name).map((one) => one.name);
  const names = [...added, ...columns.map((one) => one.name)];
  return [
    ...repeats(names.map((one) => one.toLowerCase())).map((position) => ({
      path: ['columns', position - added.length, 'name'],
      message: `"${String(names[position])}" is there already. Every table gets ${added.join(', ')}`,
    })),
    ...indexes.flatMap((index, n) =>
      index.columns
        .filter((one) => !names.includes(one))
        .map((one) => ({
          path: ['indexes', n, 'columns'],
          message: `there is no column "${one}".${suggest(one, names)}`,
        })),
    ),
  ];
}

/** When one name goes as another comes, the mesh would make an empty new thing and leave the data under the old name. */
function renameDiagnostics(
  { id, spec }: Resource<SchemaManifest>,
  ref: ConnectionRef,
  { live }: Context,
): Diagnostic[] {
  const before = live.ledger.schemas[id] ?? {};
  const now = declaredColumns(spec);
  const liveColumns = (name: string): string[] | undefined => {
    const found = live.objects.get(tableId({ ...ref, table: name }));
    return isType(found, tableType) ? found.spec.columns.map((one) => one.name) : undefined;
  };
  const renamed = (
    was: string[],
    is: string[],
    exists: (name: string) => unknown,
    path: Diagnostic['path'],
  ): Diagnostic[] => {
    const gone = was.filter((name) => !is.includes(name) && exists(name)).join(', ');
    const fresh = is.filter((name) => !was.includes(name) && !exists(name)).join(', ');
    const message =
      `this looks like a rename of ${gone} to ${fresh}, which the mesh cannot make. Rename it in the database; ` +
      `or, if they are unrelated, add ${fresh} in one change and drop ${gone} from the manifest in the next`;
    return gone && fresh ? [{ path, message }] : [];
  };
  return [
    ...renamed(Object.keys(before), Object.keys(now), liveColumns, ['tables']),
    ...spec.tables.flatMap(({ name }, index) =>
      renamed(before[name] ?? [], now[name] ?? [], (one) => liveColumns(name)?.includes(one), [
        'tables',
        index,
        'columns',
      ]),
    ),
  ];
}
