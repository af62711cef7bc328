import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connectionKind, connectionsIn, refOf, type ConnectionManifest } from '../kinds/connection.ts';
import { isKind, type Resource } from '../kinds/kind.ts';
import { configsOf, meshKind, meshOf } from '../kinds/mesh.ts';
import { replicationKind } from '../kinds/replication.ts';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { DATABEACONS, runSeed } from '../sandbox/index.ts';
import { messageOf } from '../support/redact.ts';

export interface Scratch {
  /** The Mesh that the sandbox stands in for. */
  mesh: string;
  url: string;
  dataDir: string;
  databeacons: readonly string[];
}

export function beaconsNamedIn(scope: MeshScope): string[] {
  return [
    ...new Set([
      ...DATABEACONS,
      configsOf(meshOf(scope)).beacon,
      ...connectionsIn(scope).flatMap(({ spec }) => spec.beacon ?? []),
    ]),
  ];
}

/** The Project with one Mesh, which is the sandbox, and a scratch SQLite file for each Connection. No secret is left in it. */
export function inSandbox(project: Project, scratch: Scratch): Project {
  const meshes = project.meshes
    .filter(({ name }) => name === scratch.mesh)
    .map((scope) => ({
      ...scope,
      resources: new Map([...scope.resources].map(([id, one]) => [id, redirected(one, scope, scratch)])),
    }));
  const prune = { ...project.spec.prune, maxPercent: 100 };
  return { ...project, meshes, hasHub: true, spec: { ...project.spec, prune, rollout: [], windows: [] } };
}

/** Runs `CONNECTION.sql`, where the directory has one, on that Connection's scratch file. */
export async function seed(scope: MeshScope, dataDir: string, directory: string): Promise<void> {
  for (const connection of connectionsIn(scope)) {
    const file = join(directory, `${connection.name}.sql`);
    if (!existsSync(file)) continue;
    try {
      runSeed(join(dataDir, fileOf(connection)), new TextDecoder().decode(await readFile(file)));
    } catch (error) {
      throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
    }
  }
}

function redirected(resource: Resource, scope: MeshScope, { url, dataDir, databeacons }: Scratch): Resource {
  if (isKind(resource, meshKind)) {
    const { configs, timezone, workers } = resource.spec;
    return { ...resource, spec: meshKind.spec.parse({ url, mapper: { url }, configs, timezone, workers }) };
  }
  if (isKind(resource, replicationKind)) {
    const { source } = resource.spec;
    const real = scope.resources.get(`Connection/${source.connection}`);
    const isStandIn = isKind(real, connectionKind) && real.spec.type !== 'SQLite';
    return { ...resource, spec: { ...resource.spec, source: { ...source, isStandIn } } };
  }
  if (!isKind(resource, connectionKind)) return resource;
  const { name, workers, beacon, endpoints } = resource.spec;
  const spec = {
    name,
    workers,
    // A databeacon that an edit names after the start is not there.
    beacon: beacon === undefined || databeacons.includes(beacon) ? beacon : databeacons.at(-1),
    type: 'SQLite',
    config: { SQLiteFilePath: join(dataDir, fileOf(resource)) },
    endpoints,
  };
  return { ...resource, spec: connectionKind.spec.parse(spec) };
}

export function fileOf(connection: Resource<ConnectionManifest>): string {
  return `scratch-${refOf(connection).slug}.sqlite`;
}
