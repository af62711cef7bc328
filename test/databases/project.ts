import { onTestFinished } from 'vitest';
import { connect } from '../../controller/mesh/client.ts';
import { applyPlan, planMesh, type PassOptions } from '../../controller/reconcile/pass.ts';
import { needsAttention } from '../../controller/reconcile/states.ts';
import { viewOf } from '../../controller/reconcile/plan-view.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { unique } from '../contract/mesh.ts';
import { doc, load, yamlOf, type Doc } from '../support/manifests.ts';
import type { TestMesh } from '../support/mesh.ts';

/** A Project with a name of its own. Each call takes all of its resources but those of `base`. */
export function projectOn(mesh: TestMesh, base: readonly Doc[]) {
  const name = unique('test-');
  const client = connect({ url: mesh.url });
  const hash = (id: string) => `meshops.${name}.${id.replace('/', '.').toLowerCase()}`;
  const yaml = (docs: readonly Doc[]) => yamlOf([doc('Project', name), ...base, ...docs]);
  onTestFinished(async () => {
    await client.http.close();
    if (!process.env.MESH_URL) return;
    const isOurs = (text: unknown) => String(text).startsWith(hash(''));
    for (const { GUID, TargetHash } of await mesh.list('/Schedule'))
      if (isOurs(TargetHash)) await mesh.call('DELETE', `/Schedule/${String(GUID)}`);
    for (const { Hash } of await mesh.list('/Operation'))
      if (isOurs(Hash)) await mesh.call('DELETE', `/Operation/${String(Hash)}`);
  });

  function target(docs: readonly Doc[]) {
    const { project, messages } = load({ 'all.yaml': yaml(docs) }, {});
    const scope = project?.meshes[0];
    if (!scope) throw new Error(messages.join('\n'));
    return { project, scope, client, secrets: secretsFrom({ env: {} }) };
  }

  async function plan(docs: readonly Doc[], options?: PassOptions) {
    const next = target(docs);
    const view = viewOf(next.scope, await planMesh(next, options));
    return { ...view, reasons: Object.fromEntries(view.blocked.map(({ resource, reason }) => [resource, reason])) };
  }

  /** Gives the resources that it left in need of attention, with the state and reason of each. */
  async function tryApply(docs: readonly Doc[], options?: PassOptions) {
    const next = target(docs);
    const applied = await applyPlan(next, await planMesh(next, options));
    const faults = applied.states
      .filter(needsAttention)
      .map((one) => [one.resource, `${one.state}: ${String(one.reason)}`] as const);
    return { ...applied, faults: Object.fromEntries(faults) };
  }

  async function apply(docs: readonly Doc[], options?: PassOptions) {
    const { faults } = await tryApply(docs, options);
    if (Object.keys(faults).length) throw new Error(JSON.stringify(faults, null, 2));
  }

  return { name, hash, yaml, target, plan, tryApply, apply };
}
