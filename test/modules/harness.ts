import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { modulesIn } from '../../controller/connectors/modules/directory.ts';
import { runnablePlanOf } from '../../controller/kinds/sync-planning.ts';
import { syncResource } from '../../controller/running/run-locally.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import type { RunOptions } from '../../controller/sync/plan.ts';
import { scratch, type Files } from '../sources/scratch.ts';
import { doc, load, yamlOf, type Spec } from '../support/manifests.ts';
import { aloneIn, sqliteFile } from '../worker/driver-harness.ts';

export const KEYED = { fields: [{ source: 'k', key: true }], copyOtherColumns: true };
export const THREE_ROWS =
  "CREATE TABLE t (k integer PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')";

/** A source whose generator has this body. */
export const yielding = (body: string) => `export default async function* ({ options, setTotal }) { ${body} }`;

/** Keeps rows in `made.json`, under ids of its own, and lists its calls in `calls`. `more` replaces its functions. */
export const store = (more = '') => `
  import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
  const load = () => (existsSync('made.json') ? JSON.parse(readFileSync('made.json', 'utf8')) : []);
  const save = (call, rows) => {
    appendFileSync('calls', call + ' ');
    writeFileSync('made.json', JSON.stringify(rows));
  };
  const usual = {
    read({ side }) {
      if (side === 'source' && !existsSync('made.json')) throw new Error('there is no file made.json');
      return load();
    },
    insert: (rows) => save('insert', [...load(), ...rows.map((row) => ({ id: crypto.randomUUID(), ...row }))]),
    update: (updates) => save('update', load().map((row) => updates.find(({ old }) => old.id === row.id)?.row ?? row)),
    delete: (rows) => save('delete', load().filter((row) => !rows.some(({ id }) => id === row.id))),
  };
  export default { ...usual, ${more} };`;

/** Runs Mappings in this process, by default from the module `m` to the table `t` of an SQLite file. */
export function withModules(files: Files, sql = '', env: Record<string, string> = {}) {
  const path = scratch(files);
  const lake = sqliteFile(sql);
  const printed: string[] = [];
  const stop = new AbortController();
  const context = { ...aloneIn(stop.signal), modules: modulesIn(path, (_module, line) => printed.push(line)) };

  function plan(spec: Spec) {
    const ends = { source: { module: 'm' }, target: { connection: 'lake', table: 't', create: true } };
    const docs = [
      doc('Project', 'p'),
      doc('Connection', 'lake', { workers: ['w'], type: lake.type, config: lake.config }),
      doc('Mapping', 'm', { ...ends, ...KEYED, ...spec }),
    ];
    const { project, messages } = load({ 'all.yaml': yamlOf(docs) });
    const scope = project?.meshes[0];
    if (!scope) throw new Error(messages.join('\n'));
    return runnablePlanOf(syncResource(scope, 'Mapping/m', 'a run'), scope, secretsFrom({ env }));
  }

  return {
    path,
    lake,
    printed,
    stop,
    context,
    plan,
    run: async (spec: Spec = {}, options: RunOptions = {}) => runSync(plan(spec), options, context),
    text: (file: string) => (existsSync(join(path, file)) ? readFileSync(join(path, file), 'utf8') : ''),
  };
}

/** One that has ended, and that nobody has waited for yet, does not count. */
export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    return !existsSync('/proc') || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}
