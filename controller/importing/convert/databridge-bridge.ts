import { join } from 'node:path';
import { z } from 'zod';
import { binds, bindsIn, type Binds } from '../../sql/query.ts';
import { Inexpressible, type Remark } from '../drafts.ts';
import { isEmpty } from '../unknown-keys.ts';
import { customDestination, customSource } from './databridge-modules.ts';
import { bytesOf } from './input.ts';

const MODULE_WRITTEN = 'the module is written';
const FILES = /^(csv|tsv|xlsx)$/;
const DATABASES = new Map([
  ...Object.entries({ oracle: 'Oracle', mssql: 'MSSQL', mysql: 'MySQL', sqlite: 'SQLite' }),
  ...['postgres', 'postgresql'].map((name) => [name, 'PostgreSQL'] as const),
]);

/** DataBridge makes a path of such a name. */
export const fileName = z.string().regex(/^[^./\\\0][^/\\\0]*$/, 'must be a plain file name, with no directory');

export const bridge = z.object({
  source: fileName,
  table: fileName,
  destination: fileName,
  binds: z.union([z.boolean(), binds]).optional(),
  update: z.boolean().optional(),
});
export type Bridge = z.infer<typeof bridge>;

export interface Site {
  /** DataBridge's `local` directory. */
  directory: string;
  defaultBinds: Binds;
  /** Gives the name of the Connection for a source or destination module. */
  connection(module: string, engine: string): string;
  /** The tables and files that earlier bridges write. */
  targets: Set<string>;
}

export interface BridgeMapping {
  spec: Record<string, unknown>;
  /** What a person must see to before it may run, as when its query was not found. */
  waitsFor?: string | undefined;
  /** The bind variables that have no value, without which it cannot have a schedule. */
  unbound: string[];
}

function queryFileOf({ source, table }: Bridge, directory: string): string {
  return join(directory, 'input', source, `${table}.sql`);
}

/** Undefined for a bridge that reads a file, or whose query is not there. */
export async function queryOf(one: Bridge, directory: string): Promise<string | undefined> {
  const file = queryFileOf(one, directory);
  const bytes = DATABASES.has(one.source) ? await bytesOf(file) : undefined;
  try {
    return bytes && new TextDecoder('utf-8', { fatal: true }).decode(bytes).replaceAll('\r\n', '\n').trim();
  } catch {
    throw new Error(`${file} is not UTF-8 text. Save it as UTF-8`);
  }
}

/** A bridge replaces its destination with its source: a mirror that needs no key, into a table that it creates. */
export function mappingOf(one: Bridge, query: string | undefined, site: Site, remark: Remark): BridgeMapping {
  if (one.update) throw new Inexpressible('it adds to its destination, and a Mapping needs a key to do that');
  const target = targetOf(one, site, remark);
  const mapping = sourceOf(one, query, site, remark);
  const spec = { source: mapping.source, target, mode: 'mirror' };
  const waitsFor = mapping.waitsFor ?? (isCustom(one.destination) ? MODULE_WRITTEN : undefined);
  return { spec, waitsFor, unbound: mapping.unbound };
}

function isCustom(module: string): boolean {
  return !FILES.test(module) && !DATABASES.has(module);
}

function sourceOf(
  one: Bridge,
  query: string | undefined,
  site: Site,
  remark: Remark,
): Omit<BridgeMapping, 'spec'> & { source: object } {
  if (isCustom(one.source)) {
    const given = { ...(one.binds && site.defaultBinds), ...(typeof one.binds === 'object' && one.binds) };
    const source = customSource(one.source, { table: one.table, binds: isEmpty(given) ? undefined : given }, remark);
    return { source, waitsFor: MODULE_WRITTEN, unbound: [] };
  }
  const engine = DATABASES.get(one.source);
  if (!engine) {
    const source = { file: `${one.source}/${one.table}.${one.source}` };
    remark(`it reads ${source.file} in the worker's --files-dir, which can be DataBridge's input directory`, 'to do');
    return { source, unbound: [] };
  }
  if (query === undefined) {
    const advice = 'so its query is a guess. Put the real one in, or convert with --databridge-dir';
    remark(`there is no ${queryFileOf(one, '')}, ${advice}`, 'to do');
  }
  const sql = query ?? `SELECT * FROM ${one.table}`;
  const used = bindsIn(sql, engine);
  const given = Object.entries(typeof one.binds === 'object' ? one.binds : {});
  for (const [name] of given)
    if (!used.includes(name)) remark(`dropped the bind ${name}, which its query does not have`);
  const kept = given.filter(([name]) => used.includes(name));
  const own = kept.length ? Object.fromEntries(kept) : undefined;
  const source = { connection: site.connection(one.source, engine), query: sql, binds: own };
  const unbound = used.filter((name) => !Object.hasOwn({ ...site.defaultBinds, ...own }, name));
  return { source, waitsFor: query === undefined ? 'the query is right' : undefined, unbound };
}

function targetOf({ source, table, destination }: Bridge, site: Site, remark: Remark): Record<string, unknown> {
  const engine = DATABASES.get(destination);
  const usual = engine ? table.replace(/\W+/g, '_') : table;
  let name = usual;
  for (let n = 1; site.targets.has(`${destination}/${name}`); n++) name = `${usual}_${source}${n > 1 ? n : ''}`;
  site.targets.add(`${destination}/${name}`);
  if (name !== usual)
    remark(`an earlier bridge writes ${usual}, and each would delete the other's rows: this one writes ${name}`);
  else if (name !== table) remark(`it writes the table ${name}, as a table's name is letters, digits and underscores`);
  if (isCustom(destination)) return customDestination(destination, { table: name }, remark);
  if (!engine) return { file: `output/${name}.${destination}`, naming: 'databridge' };
  return {
    connection: site.connection(destination, engine),
    table: name,
    create: true,
    naming: 'databridge',
    where: [],
  };
}
