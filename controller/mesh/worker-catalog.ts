import pLimit from 'p-limit';
import { z } from 'zod';
import { serverRow } from '../sql/catalog-rows.ts';
import { catalogTableSchema } from '../sql/catalog-schema.ts';
import { isAskedFor, tablesByName } from '../sql/describe.ts';
import { oncePerObject } from '../support/once-per-object.ts';
import type { Catalog } from './catalog.ts';
import type { Hub } from './hub.ts';
import { connectionKey, type ConnectionRef } from './names.ts';
import { askWorker, presentWorker, type HeldResource } from './worker-calls.ts';

/** A resource, and the workers that can act on it. */
export interface WithWorkers extends HeldResource {
  workers: readonly string[];
}

/** Without tables when the caller has this version. */
export const catalogAnswer = z.object({
  engine: z.string(),
  server: serverRow,
  version: z.string(),
  tables: z.array(catalogTableSchema).optional(),
});
export type CatalogAnswer = z.infer<typeof catalogAnswer>;

const lastReadOn = oncePerObject<Hub, Map<string, CatalogAnswer>>(() => new Map());

/** As `readCatalog`, from a worker that opens the Connection. With no revision, that is the newest it holds. */
export async function readWorkerCatalog(
  hub: Hub,
  ref: ConnectionRef,
  { workers, resource, revision }: Omit<WithWorkers, 'revision'> & { revision?: string },
  named: readonly string[] = [],
): Promise<Catalog & { engine: string }> {
  const lastRead = lastReadOn(hub);
  const before = lastRead.get(connectionKey(ref));
  const call = { asks: 'catalog' as const, resource, revision, names: [...named], known: before?.version };
  const answer = await askWorker(hub, await presentWorker(hub, workers), call, catalogAnswer);
  const { engine, server, tables = before?.tables ?? [] } = answer;
  lastRead.set(connectionKey(ref), { ...answer, tables });
  const wanted = new Set(named);
  const listed = [...tablesByName(tables)].filter(
    ([name, { facts }]) => isAskedFor(name, facts, wanted) || (facts.isInDefaultSchema && name === facts.name),
  );
  const { beacon, slug } = ref;
  return { engine, server, tables: listed.map(([table, found]) => ({ beacon, slug, engine, table, ...found })) };
}

/** Has workers make what is missing of each table, as its Schema has it. One at a time, as each takes two sessions. */
export function makeTables(hub: Hub): (maker: WithWorkers, table: string) => Promise<unknown> {
  const inTurn = pLimit(1);
  return ({ workers, resource, revision }, table) =>
    inTurn(async () =>
      askWorker(hub, await presentWorker(hub, workers), { asks: 'table', resource, revision, table }, z.unknown()),
    );
}
