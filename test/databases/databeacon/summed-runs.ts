import { onTestFinished } from 'vitest';
import { SumCache } from '../../../controller/connectors/sum-cache.ts';
import { isSync, runnablePlanOf } from '../../../controller/kinds/sync-planning.ts';
import { connect } from '../../../controller/mesh/client.ts';
import { secretsFrom } from '../../../controller/secrets/store.ts';
import { runSync } from '../../../controller/sync/pipeline.ts';
import type { RunOptions } from '../../../controller/sync/plan.ts';
import { directory } from '../../support/cli.ts';
import { doc, load, type Spec } from '../../support/manifests.ts';
import { workIn } from '../../support/mesh.ts';
import { databases, mapping, type DatabaseOptions } from '../harness.ts';

/** Runs Mappings as a worker does, with its sums or without, and sees how much of the databases' replies that takes. */
export async function summedRuns(wanted: Record<'shop' | 'lake', DatabaseOptions>) {
  const base = await databases(wanted);
  const { mesh, project, lake } = base;
  const { hub, http } = connect({ url: mesh.url });
  onTestFinished(() => http.close());
  const files = directory();
  const sums = new SumCache();
  const direct = doc('Connection', 'direct', { workers: ['w'], type: lake.type, config: lake.config });
  const hooks: { beforeQuery?: (sql: string) => Promise<unknown> } = {};
  let bytes = 0;

  mesh.intercept = async (request, serve) => {
    const sql = workIn(request)?.Settings.SQL;
    if (typeof sql !== 'string') return serve();
    await hooks.beforeQuery?.(sql);
    const reply = await serve();
    bytes += (await reply.clone().text()).length;
    return reply;
  };

  function runWith(cache: SumCache | undefined, spec: Spec, options: RunOptions) {
    const { project: loaded, messages } = load({ 'all.yaml': project.yaml([direct, mapping(spec)]) });
    const scope = loaded?.meshes[0];
    const resource = scope?.resources.get('Mapping/m');
    if (!scope || !isSync(resource)) throw new Error(messages.join('\n'));
    const context = { hub, sums: cache, filesDir: files.path, signal: new AbortController().signal };
    const plan = runnablePlanOf(resource, scope, secretsFrom({ env: {} }));
    return runSync(plan, options, { ...context, onProgress: () => undefined });
  }

  return {
    ...base,
    files,
    hooks,
    withoutSums: (spec: Spec, options: RunOptions = {}) => runWith(undefined, spec, options),
    withSums: (spec: Spec, options: RunOptions = {}) => runWith(sums, spec, options),
    /** With the size of the replies to its queries, which the hub stores. */
    measured: async <T>(work: () => Promise<T>) => {
      const before = bytes;
      return { ...(await work()), bytes: bytes - before };
    },
  };
}
