import { readFile, writeFile } from 'node:fs/promises';
import { z } from 'zod';
import { parseJson } from '../mesh/http.ts';
import { differ } from '../support/differ.ts';
import { planDocument, type MeshPlan } from './mesh-plans.ts';

const savedPlan = z.object({
  meshopsPlan: z.literal(1),
  approvePrune: z.boolean(),
  project: z.string(),
  meshes: z.array(z.object({ mesh: z.string(), url: z.string(), changes: z.array(z.unknown()) })).min(1),
});

export type SavedPlan = z.infer<typeof savedPlan>;

/** The file holds what the reviewer saw and nothing else: applying it plans again, and goes on only if that is the same. */
export async function savePlan(file: string, plans: readonly MeshPlan[], approvePrune = false): Promise<void> {
  if (plans.some(({ pass }) => !pass)) throw new Error('the plan was not saved, as a mesh could not be read');
  await writeFile(file, `${JSON.stringify({ meshopsPlan: 1, approvePrune, ...planDocument(plans) }, null, 2)}\n`);
}

export async function readPlan(file: string): Promise<SavedPlan> {
  const saved = savedPlan.safeParse(parseJson(new TextDecoder().decode(await readFile(file))));
  if (!saved.success) throw new Error(`${file} is not a plan that this meshops saved with plan --save`);
  return saved.data;
}

/** The changes decide, and not the revision: saving a plan among the manifests is itself a new revision of a directory. */
export function requireFresh(saved: SavedPlan, plans: readonly MeshPlan[]): void {
  const stale = (why: string): Error => new Error(`the plan is stale: ${why}. Nothing was applied; plan again`);
  if (planDocument(plans).project !== saved.project) throw stale(`it is for other meshes, of Project ${saved.project}`);
  for (const { mesh, url, changes } of saved.meshes) {
    const view = plans.find((plan) => plan.view.mesh === mesh)?.view;
    if (view?.error) throw new Error(`mesh ${mesh}: ${view.error}`);
    if (view?.url !== url) throw stale(`it is for mesh ${mesh} at ${url}`);
    if (differ(view.changes, changes))
      throw stale(`the manifests, mesh ${mesh} or the version of meshops have changed since`);
  }
}
