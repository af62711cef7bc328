import { onTestFinished } from 'vitest';
import type { RunContext } from '../../controller/connectors/connector.ts';
import { isSync, runnablePlanOf } from '../../controller/kinds/sync-planning.ts';
import { connect } from '../../controller/mesh/client.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { runSync } from '../../controller/sync/pipeline.ts';
import type { RunOptions } from '../../controller/sync/plan.ts';
import { doc, load, yamlOf, type Spec } from '../support/manifests.ts';
import { ENDS } from '../worker/harness.ts';
import { newDatabase, type Database } from './database.ts';
import { OWNER, openSession, type Engine } from './sessions.ts';

export const NO_WRITES = { inserted: 0, updated: 0, deleted: 0 };
export const MIRROR = { mode: 'mirror', maxDeletePercent: 100 };

export interface LocalRun {
  /** In the place of the database's own settings, for both Connections. */
  config?: Spec;
  env?: Record<string, string>;
  options?: RunOptions;
  signal?: AbortSignal;
  onProgress?: RunContext['onProgress'];
  filesDir?: string;
}

/** Runs a Mapping as `run --local` does, by default from the table `a` to the table `b` of one database. */
export function runIn({ type, config }: Pick<Database, 'type' | 'config'>, spec: Spec = {}, given: LocalRun = {}) {
  const { options = {}, env = {}, signal = new AbortController().signal, onProgress = () => undefined } = given;
  const connection = { workers: ['w'], type, config: { ...config, ...given.config } };
  const docs = [
    doc('Project', 'local'),
    doc('Connection', 'shop', connection),
    doc('Connection', 'lake', connection),
    doc('Mapping', 'm', { ...ENDS, retries: 0, ...spec }),
  ];
  const { project, messages } = load({ 'all.yaml': yamlOf(docs) });
  const scope = project?.meshes[0];
  const resource = scope?.resources.get('Mapping/m');
  if (!scope || !isSync(resource)) throw new Error(messages.join('\n'));
  // It is sent no request.
  const { hub } = connect({ url: 'http://hub.invalid' });
  const context = { hub, signal, onProgress, filesDir: given.filesDir };
  return runSync(runnablePlanOf(resource, scope, secretsFrom({ env })), options, context);
}

/** A new database, with ways to run Mappings in it and to stand in their way. */
export async function localRuns(engine: Engine, sql: string) {
  const database = await newDatabase({ engine, sql });
  const { name, config } = database;
  const isPostgres = engine === 'postgres';
  const admin = await openSession(engine, config.port);
  onTestFinished(admin.close);
  const listing = isPostgres
    ? `SELECT pid, query FROM pg_stat_activity WHERE datname = '${name}' AND usename = '${OWNER}'`
    : `SELECT id, info FROM information_schema.PROCESSLIST WHERE db = '${name}' AND user = '${OWNER}'`;
  return {
    ...database,
    run: (spec?: Spec, given?: LocalRun) => runIn(database, spec, given),
    /** The rows of a table in one line each, in the order of the first column. */
    lines: async (table: string) =>
      (await database.rows(`SELECT * FROM ${table} ORDER BY 1`)).map((row) => row.map(String).join(' ')),
    /** The statement of each session that a run has on the database. */
    statements: async () => (await admin.rows(listing)).map(([, statement]) => String(statement)),
    /** As an administrator would. */
    endSessions: async () => {
      for (const [id] of await admin.rows(listing)) {
        const ending = isPostgres ? `SELECT pg_terminate_backend(${String(id)})` : `KILL ${String(id)}`;
        // It may have just left.
        await admin.exec(ending).catch(() => undefined);
      }
    },
    /** Another client of the database. */
    async otherSession() {
      const session = await openSession(engine, config.port, name);
      onTestFinished(session.close);
      return session;
    },
  };
}

/** Selects the numbers from 1 as `n`. */
export const numbers = (engine: Engine, last: number) =>
  engine === 'postgres' ? `generate_series(1, ${last}) n` : `(SELECT seq AS n FROM seq_1_to_${last}) numbers`;

/** A trigger on each row of `b`. MariaDB runs it as its definer. */
export function trigger(engine: Engine, when: string, body: string, definer = OWNER) {
  const name = `on_${when.toLowerCase().replace(' ', '_')}`;
  if (engine === 'mariadb')
    return `CREATE DEFINER = ${definer} TRIGGER ${name} ${when} ON b FOR EACH ROW BEGIN ${body}; END`;
  return `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN COALESCE(NEW, OLD); END $$;
    CREATE TRIGGER ${name} ${when} ON b FOR EACH ROW EXECUTE FUNCTION ${name}()`;
}
