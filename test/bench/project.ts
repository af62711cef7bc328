import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { runSeed } from '../../controller/sandbox/index.ts';
import { doc, of, table, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { folder, meshops, start, until } from './measure.ts';

export interface Mesh {
  url: string;
  /** The Data Mapper's own API, which is the peer. The sandbox has none to speak of. */
  mapperUrl?: string;
  dataDir?: string;
}

export async function openMesh(): Promise<Mesh> {
  const { MESH_URL: url, MAPPER_URL: mapperUrl } = process.env;
  if (url) return { url, mapperUrl };
  const dataDir = folder();
  const sandbox = start('sandbox', '--port', '0', '--data', dataDir);
  return { url: await until(() => /http:\S+/.exec(sandbox.output.text)?.[0]), dataDir };
}

export async function call(method: string, url: string, body?: unknown) {
  const options = {
    method,
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json' },
    headersTimeout: 0,
  };
  const reply = await request(url, options);
  const text = await reply.body.text();
  if (reply.statusCode !== 200) throw new Error(`${method} ${url}: ${text}`);
  return JSON.parse(text) as Spec;
}

export const COLUMNS = { Title: 'string', Genre: 'string', ISBN: 'string', Year: 'integer' };
export const TEMPLATES = Object.fromEntries(Object.keys(COLUMNS).map((column) => [column, of(column)]));
export const GUIDTemplate = `book-${of('IDBook')}`;

/** A Project with a new database, which has the table Book and the targets Copy0 to Copy4. */
export function benchProject(mesh: Pick<Mesh, 'url' | 'dataDir'>) {
  const name = `bench-${randomUUID().slice(0, 8)}`;
  const server = mesh.url === process.env.MESH_URL ? process.env.MESH_POSTGRES : undefined;
  const psql = (url: string, sql: string) =>
    execFileSync('psql', [url, '-qtA', '-v', 'ON_ERROR_STOP=1', '-c', sql], { encoding: 'utf8' });
  const { hostname: host, port, username: user, password } = new URL(server ?? mesh.url);
  const database = server
    ? {
        type: 'PostgreSQL',
        config: { host, port: Number(port), user, password, database: name },
        sendSecretsViaHub: true,
      }
    : { type: 'SQLite', config: { SQLiteFilePath: `${name}.sqlite` } };
  if (server) psql(server, `CREATE DATABASE "${name}"`);

  const targets = [0, 1, 2, 3, 4].map((n) => table(`Copy${n}`, COLUMNS));
  const base = [
    doc('Project', name),
    doc('Connection', 'shop', { name: `${name}-shop`, beacon: 'source-beacon', endpoints: ['Book'], ...database }),
    doc('Connection', 'lake', {
      name: `${name}-lake`,
      beacon: 'lake-databeacon',
      endpoints: targets.map((one) => one.name),
      ...database,
    }),
    doc('Schema', 'shop', { connection: 'shop', tables: [table('Book', COLUMNS)] }),
    doc('Schema', 'lake', { connection: 'lake', tables: targets }),
  ];
  const ends = (n: number) => ({
    source: { connection: 'shop', table: 'Book' },
    target: { connection: 'lake', table: `Copy${n % 5}` },
  });

  /** A directory with the base, and a file for each of the resources. */
  const write = (docs: readonly Doc[]) =>
    folder({
      'base.yaml': yamlOf(base),
      ...Object.fromEntries(docs.map((one) => [`${one.metadata.name}.yaml`, yamlOf([one])])),
    });
  const apply = (path: string) => meshops('apply', '-f', path, '--url', mesh.url, '--approve-prune');
  const empty = write([]);
  /** The columns that the Data Mapper's API takes for where rows come from and go to. */
  const mapperEnds = {
    SourceBeaconName: 'source-beacon',
    SourceConnectionHash: `${name}-shop`,
    SourceEntity: 'Book',
    TargetBeaconName: 'lake-databeacon',
    TargetConnectionHash: `${name}-lake`,
  };

  return {
    ...{ name, ends, write, apply, mapperEnds },
    operation: (n: number, spec: Spec = {}) =>
      doc('Operation', `op-${n}`, {
        type: 'Extraction',
        ...ends(n),
        scope: name,
        config: { GUIDTemplate: `${n}-${GUIDTemplate}`, Projection: TEMPLATES },
        ...spec,
      }),
    rewrite: (path: string, one: Doc) => writeFileSync(join(path, `${one.metadata.name}.yaml`), yamlOf([one])),
    /** Leaves the tables, and nothing else. */
    reset: () => apply(empty),
    /** The same as `operation`, as the Data Mapper's API takes it. */
    mapperRow(Scope: string, n: number) {
      const Entity = `Copy${n % 5}`;
      const OperationConfiguration = {
        Entity,
        GUIDName: `GUID${Entity}`,
        GUIDTemplate: `${n}-${GUIDTemplate}`,
        Projection: TEMPLATES,
      };
      const names = { Hash: `op-${n}`, Scope, Name: Scope };
      return { ...names, OperationType: 'Extraction', ...mapperEnds, TargetTable: Entity, OperationConfiguration };
    },
    sql(script: string) {
      if (server) psql(new URL(`/${name}`, server).href, script);
      else if (mesh.dataDir) runSeed(join(mesh.dataDir, `${name}.sqlite`), script);
      else throw new Error('moving rows on a real mesh needs MESH_POSTGRES');
    },
  };
}

/** Graphs that are left about would slow every later write. */
export async function removeGraphs(mesh: Mesh, hashes: readonly unknown[]) {
  for (const hash of hashes) await call('DELETE', `${mesh.url}/Operation/${String(hash)}`);
}

export const range = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));
