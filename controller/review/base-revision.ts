import { declarationsIn } from '../manifests/declarations.ts';
import { projectLoader, type Loaded, type Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import { lacksVariable, Rejected } from '../manifests/rejected.ts';
import type { ManifestSource, Revision } from '../sources/source.ts';
import { compareRevisions } from './comparison.ts';
import type { PlanDocument } from './mesh-plans.ts';

/** The commit to compare with. */
export interface Base {
  ref: string;
  /** That commit's revision, and then those before it. */
  revisions: AsyncIterable<Revision>;
  vars: Readonly<Record<string, string>> | undefined;
}

/** What the manifests change since a commit. It contacts no mesh and reads no secret. */
export async function planAgainst(base: Base, head: Project, chooses: Origin['chooses']): Promise<PlanDocument> {
  const { project, ...found } = await lastGood(base);
  const meshes = await compareRevisions(project, head, chooses);
  return { project: head.name, revision: head.revision, base: { ref: base.ref, ...found }, meshes };
}

/** A controller goes on enforcing the last revision that it accepted, so that is what a change is measured from. */
async function lastGood({
  ref,
  revisions,
  vars,
}: Base): Promise<{ project?: Project; revision: string; rejected: number }> {
  const refusals: Loaded[] = [];
  for await (const revision of revisions) {
    const loaded = loadEarlier(revision, vars);
    const isBeforeProject = (): boolean =>
      revision.files.map(declarationsIn).every(({ declarations, problems }) => !declarations[0] && !problems[0]);
    if (loaded.project ?? isBeforeProject())
      return { project: loaded.project, revision: revision.id, rejected: refusals.length };
    refusals.push(loaded);
  }
  const { message } = new Rejected(refusals[0]?.problems ?? []);
  throw new Error(`--base ${ref} is not valid, and neither is a recent commit before it: ${message}`);
}

/** A source's revision, and then those before it. It closes the source. */
export async function* revisionsOf(source: ManifestSource): AsyncIterable<Revision> {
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
