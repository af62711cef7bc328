import { addToTable } from '../connectors/driver/creating.ts';
import { keyPartsIn, nativeColumn, nativeTypesOf } from '../connectors/driver/design.ts';
import { Session, type DirectConnection } from '../connectors/driver/session.ts';
import { Transaction } from '../connectors/driver/transaction.ts';
import { Client } from '../connectors/mongodb/client.ts';
import { MONGODB } from '../connectors/mongodb/spec.ts';
import { connectionsIn } from '../kinds/connection.ts';
import { directConnection, withWorkers } from '../kinds/direct.ts';
import { isKind, type Scope } from '../kinds/kind.ts';
import { schemaKind, tablesOf } from '../kinds/schema.ts';
import { indexName } from '../mesh/objects/table-index.ts';
import type { Call } from '../mesh/worker-calls.ts';
import type { CatalogAnswer } from '../mesh/worker-catalog.ts';
import { serverRow, UNKNOWN_SERVER } from '../sql/catalog-rows.ts';
import { describeTables, scopeOf } from '../sql/describe.ts';
import { dialectOf } from '../sql/dialects.ts';
import { tableSql } from '../sql/relation.ts';
import { digest } from '../support/digest.ts';
import type { Holdings } from './held-revisions.ts';

/** The hub waits two minutes for the answer. */
const CATALOG_SECONDS = 100;

export interface Caller {
  worker: string;
  holdings: Holdings;
  signal: AbortSignal;
}

/** Throws unless this worker is among the Connection's. */
export function ownConnection({ worker, holdings }: Caller, scope: Scope, name: string): DirectConnection {
  const connection = withWorkers(scope, name);
  if (!connection?.spec.workers?.includes(worker)) throw new Error(`it is not among the workers of Connection/${name}`);
  return directConnection(connection, holdings.secrets);
}

export async function listOwnConnections({ worker, holdings }: Caller): Promise<{ name: string; type: string }[]> {
  const scope = await holdings.newest();
  return (scope ? connectionsIn(scope) : [])
    .filter(({ spec }) => spec.workers?.includes(worker))
    .map(({ name, spec }) => ({ name, type: String(spec.type) }));
}

export async function describeCatalog(caller: Caller, call: Call<'catalog'>): Promise<CatalogAnswer> {
  const { scope, resource } = await caller.holdings.find(call.resource, call.revision);
  const connection = ownConnection(caller, scope, resource.name);
  const { engine } = connection;
  const patience = { signal: caller.signal, seconds: CATALOG_SECONDS };
  if (engine === MONGODB) {
    // It has no catalog, so a plan learns only that it can be opened.
    await (await Client.open(connection, patience)).close();
    return { engine, server: UNKNOWN_SERVER, version: '', tables: [] };
  }
  const session = await Session.open(connection, 'snapshot', patience);
  try {
    const wanted = scopeOf(call.names, true);
    const [row] = await session.query(dialectOf(engine).catalog.server(wanted));
    const version = digest([Object.values(row ?? {}).map(String), wanted], 32);
    const tables = version === call.known ? undefined : await describeTables(engine, session.query, wanted);
    const listed = tables?.map(({ columns, facts }) => ({ columns: [...columns], facts }));
    return { engine, server: serverRow.parse(row), version, tables: listed };
  } finally {
    await session.close();
  }
}

/** Adds what is missing of one table of a Schema, and of its indexes. */
export async function makeTable(caller: Caller, call: Call<'table'>): Promise<void> {
  const { scope, resource } = await caller.holdings.find(call.resource, call.revision);
  const schema = isKind(resource, schemaKind) ? resource.spec : undefined;
  const declared = schema && tablesOf(schema).find(({ table }) => table === call.table);
  if (!declared) throw new Error(`${call.resource} declares no table "${call.table}"`);
  const connection = ownConnection(caller, scope, schema.connection);
  const { engine } = connection;
  const patience = { signal: caller.signal, seconds: CATALOG_SECONDS, isDryRun: false };
  const transaction = await Transaction.begin(connection, [declared], patience, () => undefined);
  try {
    const { session } = transaction;
    const existing = await session.table(declared);
    const server = await transaction.server();
    const guid = [`GUID${declared.table}`];
    const byGuid = { name: indexName(declared.table, guid, true), on: guid, unique: true };
    const indexes = [...(existing ? [] : [byGuid]), ...declared.indexes];
    const indexed = indexes.map(({ on }) => on);
    const columns = declared.columns
      .filter(({ name }) => !existing?.columns.some((column) => column.name === name))
      .map((column) => nativeColumn(column, engine, { server, keyParts: keyPartsIn(indexed, column.name) }));
    const required = columns.find(({ nullable }) => nullable === false);
    if (
      existing &&
      required &&
      (await session.query(`SELECT 1 FROM ${tableSql(engine, existing.facts)} LIMIT 1`)).length
    )
      throw new Error(
        `${required.name} is nullable: false, and the table has rows. Add and fill the column in the database`,
      );
    const fitting = nativeTypesOf(engine).fitInRow?.(columns, indexed.flat()) ?? columns;
    await addToTable(session, declared, existing, { columns: fitting, indexes });
    await transaction.commit();
  } finally {
    await transaction.close();
  }
}
