import { schemaKind } from '../../kinds/schema.ts';
import type { OpenConnection } from '../../mesh/databeacon.ts';
import type { LiveMesh } from '../../mesh/live.ts';
import { connectionKey, IDENTIFIER, type ConnectionRef } from '../../mesh/names.ts';
import { endpoint } from '../../mesh/objects/endpoint.ts';
import { isType, type ObjectType } from '../../mesh/objects/object.ts';
import { table, type TableSpec } from '../../mesh/objects/table.ts';
import { meadowColumns, type Column } from '../../sql/columns.ts';
import { count } from '../../support/collections.ts';
import type { Drafts, Origin } from '../drafts.ts';
import { withoutEmpty } from '../unknown-keys.ts';

export function originOf({ beacon, slug }: ConnectionRef): Origin {
  return { subject: `connection ${slug} on ${beacon}` };
}

export function tablesOf(live: LiveMesh, ref: ConnectionRef): TableSpec[] {
  return specsOn(live, table, ref).sort((a, b) => a.table.localeCompare(b.table, 'en'));
}

/** A beacon does not show a connection's config, so the Connection stands for one that exists. */
export function draftConnection(
  open: OpenConnection,
  tables: readonly TableSpec[],
  live: LiveMesh,
  drafts: Drafts,
): void {
  const served = new Set(specsOn(live, endpoint, open).map((one) => one.table));
  const endpoints = tables.map((one) => one.table).filter((name) => served.has(name) && IDENTIFIER.test(name));
  drafts.add(originOf(open), () => ({
    kind: 'Connection',
    metadata: { name: open.slug },
    spec: withoutEmpty({ beacon: open.beacon, endpoints }),
    comment: `${open.engine}. Its config stays on the beacon.`,
  }));
}

/** Only a table that has Meadow's columns can be declared: applying would add them to any other. */
export function draftSchema(open: OpenConnection, tables: readonly TableSpec[], drafts: Drafts): void {
  const origin = { subject: `tables of ${open.slug}` };
  const declarable = tables.filter((one) => hasMeadowColumns(one) && fits(one.table, []));
  const others = tables.filter((one) => !declarable.includes(one)).map((one) => one.table);
  if (others.length) {
    const why = "a Schema declares only tables with Meadow's id, GUID and audit columns. Resources can still use";
    drafts.note(
      origin,
      `${why} ${others.length > 1 ? `these ${count(others.length, 'table')}: ` : ''}${others.join(', ')}`,
    );
  }
  if (!declarable.length) return;

  drafts.add(origin, (remark) => {
    const declared = declarable.map(({ table: name, columns }) => {
      const added = new Set(meadowColumns(name).map((one) => one.name));
      const own = columns.filter((one) => !added.has(one.name)).map(declaration);
      const unfit = own.filter((one) => !fits(name, [one]));
      if (unfit.length)
        remark(`${name} keeps ${unfit.map((one) => one.name).join(', ')}, which a Schema cannot declare`);
      return { name, columns: own.filter((one) => !unfit.includes(one)) };
    });
    return {
      kind: 'Schema',
      metadata: { name: open.slug },
      spec: { connection: open.slug, tables: declared },
      comment: 'Indexes, defaults and the precision of decimals are not exported. They stay as they are.',
    };
  });
}

function specsOn<Spec extends ConnectionRef>(live: LiveMesh, type: ObjectType<Spec>, ref: ConnectionRef): Spec[] {
  return [...live.objects.values()]
    .filter((object) => isType(object, type))
    .map(({ spec }) => spec)
    .filter((spec) => connectionKey(spec) === connectionKey(ref));
}

function hasMeadowColumns({ table: name, columns }: TableSpec): boolean {
  return meadowColumns(name).every((wanted) =>
    columns.some((one) => one.name === wanted.name && Boolean(one.primaryKey) === Boolean(wanted.primaryKey)),
  );
}

function declaration({ name, type, size, nullable }: Column): Column {
  return { name, type, size, nullable: nullable ? undefined : false };
}

function fits(name: string, columns: readonly Column[]): boolean {
  return schemaKind.spec.safeParse({ connection: '', tables: [{ name, columns }] }).success;
}
