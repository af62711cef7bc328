import { z } from 'zod';
import { messageOf } from '../support/redact.ts';
import type { MeshClient } from './client.ts';
import { listConnections, type OpenConnection } from './databeacon.ts';
import { readLive, type LiveMesh } from './live.ts';
import type { ConnectionRef } from './names.ts';
import { isCompiledByMapper, storedGraph, type StoredGraph } from './objects/graph.ts';

/** A graph on the hub, whoever made it. */
export interface GraphSummary {
  hash: string;
  title: string;
  maker: 'meshops' | 'mapper' | 'other';
  /** The other graphs that its nodes name, as one that launches them does. */
  mentions: string[];
}

/** All that a mesh holds, where `LiveMesh` is one Project's part of it. */
export interface Inventory {
  live: LiveMesh;
  /** By beacon name, and on each beacon oldest first. */
  connections: OpenConnection[];
  /** By name, the databeacons that would not list their connections, with the reason. */
  unlisted: Map<string, string>;
  graphs: GraphSummary[];
  /** The beacons that are a Data Mapper. */
  mappers: string[];
}

export async function takeInventory(mesh: MeshClient, project: string, configs: ConnectionRef): Promise<Inventory> {
  const beacons = await mesh.hub.beacons();
  const able = (capability: string): string[] =>
    [
      ...new Set(beacons.filter(({ Capabilities }) => Capabilities.includes(capability)).map(({ Name }) => Name)),
    ].sort();
  const unlisted = new Map<string, string>();
  const lists = able('DataBeaconAccess').map((beacon) =>
    listConnections(mesh.hub, beacon).catch((error: unknown) => {
      unlisted.set(beacon, messageOf(error));
      return [];
    }),
  );
  const connections = (await Promise.all(lists)).flat();
  const live = await readLive(mesh, { project, resources: [], connections, configs });
  const stored = await mesh.hub.call('GET /Operation', z.array(storedGraph));
  const hashes = new Set(stored.map(({ Hash }) => Hash));
  const graphs = stored.map((graph) => summarise(graph, hashes));
  return { live, connections, unlisted, graphs, mappers: able('DataMapperRecords') };
}

function summarise(graph: StoredGraph, hashes: ReadonlySet<string>): GraphSummary {
  const { Hash, Name, Meshops, Graph } = graph;
  const maker = Meshops && Hash.startsWith('meshops.') ? 'meshops' : isCompiledByMapper(graph) ? 'mapper' : 'other';
  return {
    hash: Hash,
    title: z.string().catch('').parse(Name),
    maker,
    mentions: maker === 'other' ? textsIn(Graph).filter((text) => text !== Hash && hashes.has(text)) : [],
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
