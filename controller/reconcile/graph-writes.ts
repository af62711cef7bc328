import { z } from 'zod';
import { differ } from '../support/differ.ts';
import { heldRun, heldWrites, isSyncNode } from '../sync/plan.ts';
import { parseGraphHash, tableKey, type ResourceId } from '../mesh/names.ts';
import type { GraphNode, GraphSpec } from '../mesh/objects/graph.ts';
import { condition, type Condition } from '../sql/where.ts';

/** What a graph does to one table. It is read from the nodes, so it is known also of a graph that no manifest declares. */
export interface TableWrite {
  project: string;
  /** The Mapping or Operation, also where it is a step of a Batch. */
  writer: ResourceId;
  /** As `tableKey` gives it. */
  table: string;
  /** Which of the table's rows it takes for its own. */
  where: readonly Condition[];
  /** Whether it deletes those of them that its source lacks. */
  deletes: boolean;
  /** Of a Replication, whose `table` is a pattern: the patterns of the tables that it leaves out. */
  except?: readonly string[];
}

const byWorker = z.object({
  Plan: z.object({
    mapping: z.string(),
    connections: z.record(z.string(), z.object({ beacon: z.string(), slug: z.string() })),
    spec: z.object({
      mode: z.string(),
      target: z.object({ connection: z.string(), table: z.string(), where: z.array(condition).default([]) }),
    }),
  }),
});

const byMapper = z.object({
  TargetBeaconName: z.string(),
  TargetConnectionHash: z.string().optional(),
  TargetEntity: z.string().optional(),
  ConnectionHash: z.string().default(''),
  Entity: z.string().default(''),
  ResetMode: z.string().optional(),
});

export function writesOf(graph: GraphSpec | undefined): TableWrite[] {
  if (!graph) return [];
  return graph.nodes.flatMap(
    (node) => (isSyncNode(node) ? (workerWrite(node) ?? heldRunWrites(node)) : mapperWrite(node, graph)) ?? [],
  );
}

export function hasWrite(writes: readonly TableWrite[], write: TableWrite): boolean {
  return writes.some((other) => !differ(other, write));
}

function workerWrite({ Data }: GraphNode): TableWrite | undefined {
  const plan = byWorker.safeParse(Data).data?.Plan;
  const named = plan && parseGraphHash(plan.mapping);
  const connection = plan?.connections[plan.spec.target.connection];
  if (!named || !connection) return undefined;
  const { mode, target } = plan.spec;
  const table = tableKey({ ...connection, table: target.table });
  return { project: named.project, writer: named.resource, table, where: target.where, deletes: mode === 'mirror' };
}

function heldRunWrites({ Data }: GraphNode): TableWrite[] | undefined {
  const named = parseGraphHash(heldRun.safeParse(Data?.Resource).data?.mapping ?? '');
  if (!named) return undefined;
  return heldWrites.safeParse(Data?.Writes).data?.tables.map(({ where, deletes, except, ...table }) => ({
    project: named.project,
    writer: named.resource,
    table: tableKey(table),
    where,
    deletes,
    except: except?.map((pattern) => tableKey({ ...table, table: pattern })),
  }));
}

function mapperWrite({ Hash, Data }: GraphNode, { stamp, steps }: GraphSpec): TableWrite | undefined {
  const settings = Data?.TargetBeaconName === undefined ? undefined : byMapper.safeParse(Data).data;
  const step = /^step(\d+)-/.exec(Hash)?.[1];
  const writer = step === undefined ? stamp?.resource : steps?.[Number(step) - 1];
  if (!settings || !stamp || !writer) return undefined;
  const table = tableKey({
    beacon: settings.TargetBeaconName,
    slug: settings.TargetConnectionHash ?? settings.ConnectionHash,
    table: settings.TargetEntity ?? settings.Entity,
  });
  return { project: stamp.project, writer, table, where: [], deletes: settings.ResetMode === 'Replace' };
}
