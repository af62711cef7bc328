import pLimit from 'p-limit';
import { z } from 'zod';
import { isRecord } from '../../support/collections.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { shared } from '../../support/shared.ts';
import { ignoreMissing } from '../errors.ts';
import type { Hub } from '../hub.ts';
import { parseGraphHash, type ResourceId, type Stamp } from '../names.ts';
import { isType, meshObject, objectId, type Fields, type Live, type MeshObject, type ObjectType } from './object.ts';
import { dropRuns } from './run-queue.ts';

const text = z.string().catch('');
const settings = z.custom<Fields>(isRecord);
const node = z.object({
  Hash: z.string(),
  Type: z.string(),
  DefinitionHash: z.string().optional(),
  Title: z.string().optional(),
  Data: settings.optional(),
  Settings: settings.optional(),
});
const wire = z.object({
  SourceNodeHash: z.string(),
  SourcePortHash: z.string(),
  TargetNodeHash: z.string(),
  TargetPortHash: z.string(),
  ConnectionType: z.string().optional(),
});
const flow = z.object({ Nodes: z.array(node), Connections: z.array(wire) });

export type GraphNode = z.infer<typeof node> & Fields;
export type GraphWire = z.infer<typeof wire>;

export interface GraphSpec {
  hash: string;
  title: string;
  description: string;
  /** Where its rows come from and go to. */
  summary?: string;
  stamp: Stamp | undefined;
  /** Of a Batch, the resources whose nodes it holds a copy of, in order. */
  steps?: readonly ResourceId[];
  nodes: readonly GraphNode[];
  wires: readonly GraphWire[];
  /** Of one that is on the mesh. */
  createdAt?: string;
}

/** The hub takes them one by one, so more would only keep other requests waiting. */
export const WRITES_AT_ONCE = 8;
const STAMP_VERSION = 1;
const stampedSteps = z.object({ steps: z.array(z.string()) });

export const graph: ObjectType<GraphSpec> = {
  name: 'graph',
  describe: ({ hash }) => hash,
  summarise: ({ summary }) => summary,

  /** What decides how a graph runs. Where its nodes lie in the editor does not. */
  fields: ({ title, description, stamp, steps, nodes, wires }) => ({
    title,
    description,
    keep: stamp?.keep,
    steps,
    // A run copies each node's Data into Settings, and Settings win.
    nodes: Object.fromEntries(
      nodes.map((n) => [n.Hash, { type: n.DefinitionHash ?? n.Type, ...n.Data, ...n.Settings }]),
    ),
    wires: wireFields(wires),
  }),

  write({ hub, revision }, writes) {
    const limit = pLimit(WRITES_AT_ONCE);
    return writes.map(({ desired: { hash, title, description, stamp, steps, nodes, wires } }) =>
      limit(saveGraph, hub, {
        Hash: hash,
        Name: title,
        Description: description,
        Tags: ['meshops', stamp?.project],
        Meshops: { version: STAMP_VERSION, ...stamp, steps },
        // The hub copies this into each run's record. It is not compared, or every commit would rewrite every graph.
        InitialOperationState: { meshops: { revision } },
        Graph: { Nodes: nodes, Connections: wires },
      }),
    );
  },

  remove({ hub }, graphs) {
    // First, as nothing would tell a later pass that a graph which is gone has runs left.
    const dropped = dropRuns(
      hub,
      graphs.map(({ hash }) => ({ graph: hash, reason: 'it is removed' })),
    );
    return graphs.map(async ({ hash }) => {
      await dropped;
      await hub.call(`DELETE /Operation/${encodeURIComponent(hash)}`, z.unknown()).catch(ignoreMissing);
    });
  },
};

export function graphObject(spec: GraphSpec): MeshObject<GraphSpec> {
  const { hash, nodes, wires } = spec;
  const shape = `wires ${String(wires.length)}`;
  return meshObject(graph, hash, { ...spec, nodes: shared(hash, nodes), wires: shared(shape, wires) });
}

export function graphId(hash: string): string {
  return objectId(graph, hash);
}

export function graphIn(objects: ReadonlyMap<string, MeshObject>, id: string): GraphSpec | undefined {
  const found = objects.get(id);
  return isType(found, graph) ? found.spec : undefined;
}

export async function saveGraph(hub: Hub, body: Fields & { Hash: string }): Promise<void> {
  await hub.call('POST /Operation', z.object({ Hash: z.literal(body.Hash) }), { body });
}

export const storedGraph = z.looseObject({ Hash: z.string() });
export type StoredGraph = z.infer<typeof storedGraph>;

const taskType = z.object({ Hash: z.string() });

export async function listTaskTypes(hub: Hub): Promise<ReadonlySet<string>> {
  return new Set(['start', 'end', ...(await hub.list('GET /TaskType', taskType)).map(({ Hash }) => Hash)]);
}

/**
 * Defined for a graph whose hash is of meshops's making, and for one that the Data Mapper compiled, which adoption
 * retires. A copy made in the editor has another hash, and so is nobody's.
 */
export function liveGraph(stored: StoredGraph, project: string): Live<GraphSpec> | undefined {
  const { Hash, Name, Description, Meshops, Graph, CreatedAt } = stored;
  if (!parseGraphHash(Hash) && !isCompiledByMapper(stored)) return undefined;
  const named = parseGraphHash(Hash);
  const stamped = named && isRecord(Meshops) && Meshops.project === named.project;
  const stamp = stamped ? { ...named, keep: Meshops.keep === true } : undefined;
  const ours = stamp?.project === project;
  // A graph that was edited out of shape is drift like any other. Another Project's is read for what it writes.
  const { Nodes = [], Connections = [] } = (stamp && flow.safeParse(Graph).data) || {};
  const title = text.parse(Name);
  const description = text.parse(Description);
  const steps = stampedSteps.safeParse(Meshops).data?.steps;
  const createdAt = text.parse(CreatedAt) || undefined;
  const object = graphObject({
    hash: Hash,
    title,
    description,
    stamp,
    steps,
    nodes: Nodes,
    wires: Connections,
    createdAt,
  });
  return { ...object, ...(stamp && (ours ? { owner: stamp } : { rival: `Project ${stamp.project}` })) };
}

/** For a graph that the Data Mapper has compiled, the tag that names its config: `operation/HASH`. */
export function mapperTag(stored: StoredGraph): string | undefined {
  return isCompiledByMapper(stored) ? `${stored.Tags[1]}/${String(stored.Tags.at(-1))}` : undefined;
}

const compiled = z.object({
  Tags: z.tuple([z.literal('data-mapper'), z.enum(['operation', 'mapping'])], z.unknown()),
  Graph: z.object({ Nodes: z.array(z.object({ Type: z.string().regex(/^(start$|end$|beacon-datamapper)/) })) }),
});

/** Tags survive the editor, so a graph with a node that the Data Mapper never emits is somebody's own work. */
export function isCompiledByMapper(one: StoredGraph): one is StoredGraph & z.infer<typeof compiled> {
  return Array.isArray(one.Tags) && one.Tags[0] === 'data-mapper' && compiled.safeParse(one).success;
}

/** The beacons that a run of the graph calls on. */
export function beaconsOf({ nodes }: GraphSpec): string[] {
  const names = new Set<unknown>();
  for (const { Data } of nodes) names.add(Data?.AffinityKey).add(Data?.SourceBeaconName).add(Data?.TargetBeaconName);
  return [...names].filter((name) => typeof name === 'string');
}

/** Graphs of one shape share their wires, on the mesh and off it, and so these are compared at a glance. */
const wireFields = oncePerObject((wires: readonly GraphWire[]): Fields =>
  Object.fromEntries(
    wires.map((w) => [`${w.SourceNodeHash}:${portName(w.SourcePortHash)} → ${w.TargetNodeHash}`, typeOf(w)]),
  ),
);

/** Where a wire has none, the hub goes by its port, and takes it for an event if it could be either. */
function typeOf({ ConnectionType, SourcePortHash }: GraphWire): string {
  return ConnectionType ?? (SourcePortHash.includes('-so-') && !SourcePortHash.includes('-eo-') ? 'State' : 'Event');
}

function portName(hash: string): string {
  return hash.replace(/^.*?-[es][io]-/, '');
}
