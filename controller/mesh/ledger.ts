import { z } from 'zod';
import { isRecord } from '../support/collections.ts';
import { ignoreMissing, NeedsAttention } from './errors.ts';
import type { Hub } from './hub.ts';
import { ledgerHash } from './names.ts';
import { fingerprintSchema } from './objects/connection.ts';
import { saveGraph, storedGraph, type StoredGraph } from './objects/graph.ts';

const LEDGER_VERSION = 1;

const progress = z.object({
  /** The last revision that passed this mesh's gate, and the one that did before it. */
  passed: z.string().optional(),
  before: z.string().optional(),
  /** The revision that is at the gate. `since` is when it came into sync, or out of it. */
  trial: z
    .object({ revision: z.string(), inSync: z.boolean(), since: z.iso.datetime(), canariesPassed: z.boolean() })
    .optional(),
  /** The revision that failed in this mesh's wave, and is not to be tried again. */
  failed: z.object({ revision: z.string(), reason: z.string() }).optional(),
});

export type Progress = z.infer<typeof progress>;

const ledgerSchema = z.object({
  version: z.literal(LEDGER_VERSION),
  /** The last revision that was applied whole. */
  revision: z.string().optional(),
  /** The last valid revision that was enforced, whole or not. */
  enforced: z.string().optional(),
  /** By object id, a digest of what was last in place. It tells drift from a change to the manifests. */
  applied: z.record(z.string(), z.string()),
  /** By resource. They outlive a hub restart here, also for a resource that is blocked or held. */
  schedules: z.record(z.string(), z.object({ cron: z.string(), active: z.boolean() })),
  /** The resources that must not run, and whose unfinished runs have been dropped. */
  stopped: z.array(z.string()).optional(),
  /** By object id. */
  connections: z.record(z.string(), fingerprintSchema),
  /** By Schema and table, the columns that were declared. They tell a rename from an addition. */
  schemas: z.record(z.string(), z.record(z.string(), z.array(z.string()))),
  /** By resource, when it was pruned without approval. */
  deletions: z.record(z.string(), z.iso.datetime()),
  rollout: progress.optional(),
});

/** What a Project remembers on a mesh. It holds nothing whose loss would lose data. */
export type Ledger = z.infer<typeof ledgerSchema>;

export function emptyLedger(): Ledger {
  return { version: LEDGER_VERSION, applied: {}, schedules: {}, connections: {}, schemas: {}, deletions: {} };
}

/** Undefined for a graph that is not the Project's ledger. */
export function ledgerIn({ Hash, Meshops: stored }: StoredGraph, project: string): Ledger | undefined {
  if (Hash !== ledgerHash(project)) return undefined;
  if (isRecord(stored) && Number(stored.version) > LEDGER_VERSION) {
    throw new NeedsAttention(`a newer meshops has applied Project ${project} to this mesh. Upgrade meshops`);
  }
  return ledgerSchema.safeParse(stored).data;
}

export async function readLedger(hub: Hub, project: string): Promise<Ledger> {
  const route = `GET /Operation/${ledgerHash(project)}` as const;
  const stored = await hub.call(route, storedGraph).catch(ignoreMissing);
  return (stored && ledgerIn(stored, project)) ?? emptyLedger();
}

export function writeLedger(hub: Hub, project: string, ledger: Ledger): Promise<void> {
  return saveGraph(hub, {
    Hash: ledgerHash(project),
    Name: `meshops ledger of ${project}`,
    Description: 'What meshops remembers about this Project on this mesh. There is nothing to run.',
    Tags: ['meshops', project],
    Meshops: ledger,
    Graph: { Nodes: [], Connections: [] },
  });
}
