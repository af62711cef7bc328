import { revisionsInCheckout } from './checkout.ts';
import { compareRevisions } from './comparison.ts';
import { declarationsIn } from '../manifests/declarations.ts';
import { projectLoader, type Loaded, type Project } from '../manifests/load.ts';
import type { Revision } from '../sources/source.ts';
import type { MeshOptions } from '../cli/options.ts';
import type { PlanDocument } from './mesh-plans.ts';
import { accepted, chosenMeshes, lacksVariable, originOf } from '../cli/project.ts';
import { Rejected } from '../manifests/rejected.ts';
import { openSource } from '../cli/source.ts';

/** What the manifests change since a commit. It contacts no mesh and reads no secret. */
export async function planAgainst(ref: string, options: MeshOptions): Promise<PlanDocument> {
  const origin = await originOf(options);
  const revision = await origin.source.read().finally(() => origin.source.close());
  const head = accepted(projectLoader({ vars: options.var, offline: true })(revision));
  chosenMeshes(head, origin, options);
  const { project, ...base } = await lastGood(ref, options);
  const meshes = await compareRevisions(project, head, origin.chooses);
  return { project: head.name, revision: head.revision, base: { ref, ...base }, meshes };
}

/** A controller goes on enforcing the last revision that it accepted, so that is what a change is measured from. */
async function lastGood(
  ref: string,
  options: MeshOptions,
): Promise<{ project?: Project; revision: string; rejected: number }> {
  const refusals: Loaded[] = [];
  for await (const revision of options.git ? revisionsAt(ref, options) : revisionsInCheckout(options.file, ref)) {
    const loaded = loadEarlier(revision, options.var);
    const isBeforeProject = (): boolean =>
      revision.files.map(declarationsIn).every(({ declarations, problems }) => !declarations[0] && !problems[0]);
    if (loaded.project ?? isBeforeProject())
      return { project: loaded.project, revision: revision.id, rejected: refusals.length };
    refusals.push(loaded);
  }
  const { message } = new Rejected(refusals[0]?.problems ?? []);
  throw new Error(`--base ${ref} is not valid, and neither is a recent commit before it: ${message}`);
}

async function* revisionsAt(ref: string, options: MeshOptions): AsyncIterable<Revision> {
  const source = await openSource({ ...options, ref });
  try {
    yield await source.read();
    yield* source.history?.earlier() ?? [];
  } finally {
    await source.close();
  }
}

/** A `--var` can be for a variable that came later. */
function loadEarlier(revision: Revision, given: Readonly<Record<string, string>> = {}): Loaded {
  const loaded = projectLoader({ vars: given, offline: true })(revision);
  const vars = Object.fromEntries(Object.entries(given).filter(([name]) => !lacksVariable(loaded, name)));
  return loaded.project ? loaded : projectLoader({ vars, offline: true })(revision);
}
