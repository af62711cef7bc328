import { projectLoader, type Project } from '../manifests/load.ts';
import { formatDiagnostic } from '../manifests/located-diagnostic.ts';
import { referencesIn } from '../manifests/references.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { manifestText } from '../manifests/write.ts';
import type { ResourceId } from '../mesh/names.ts';
import { groupBy } from '../support/collections.ts';
import type { Drafts } from './drafts.ts';
import { asWritten } from './layout.ts';

type Faults = ReadonlyMap<ResourceId, string>;

/** Holds valid manifests to a mesh, and gives those that could not be applied to it, with the reason. */
export type Trial = (project: Project, scope: MeshScope) => Promise<Faults>;

/** Leaves out each draft that would not validate or that fails the trial, and then those that need it. */
export async function vet(drafts: Drafts, trial?: Trial): Promise<void> {
  for (;;) {
    const orphans = orphansIn(drafts);
    const faults = orphans.size ? orphans : await faultsIn(drafts, trial);
    if (!faults.size) return;
    for (const [id, reason] of faults) {
      if (!drafts.kept.has(id) || id.startsWith('Project/')) throw new Error(`${id}: ${reason}`);
      drafts.leaveOut(id, reason);
    }
  }
}

function orphansIn({ kept }: Drafts): Faults {
  return new Map(
    [...kept].flatMap(([id, { manifest }]) => {
      const lacking = referencesIn(id, manifest.spec).find(({ to }) => !kept.has(to));
      return lacking ? [[id, `it needs ${lacking.to}, which is left out`] as const] : [];
    }),
  );
}

/** The drafts go through the very text that will be written, and the loader that will read it. */
async function faultsIn({ kept }: Drafts, trial: Trial | undefined): Promise<Faults> {
  const files = [...kept].map(([path, draft]) => ({ path, bytes: Buffer.from(manifestText([asWritten(draft)])) }));
  const url = files.some(({ path }) => path.startsWith('Mesh/')) ? undefined : 'http://localhost';
  const { project, problems } = projectLoader({ perResource: true, url })({ id: 'import', files });
  if (!project) throw new Error(problems.map(formatDiagnostic).join('\n'));
  const [scope] = project.meshes;
  if (trial && scope && !problems.length) return trial(project, scope);
  return new Map(
    [...groupBy(problems, ({ file = '' }) => file)].map(([id, own]) => [
      id,
      own.map(({ message }) => message).join('; '),
    ]),
  );
}
