import { addressOf, meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import { readLedger, type Ledger } from '../mesh/ledger.ts';
import type { Secrets } from '../secrets/store.ts';

/**
 * The revision that was being enforced before a bad commit. An earlier commit says where the meshes are, and a ledger
 * there says which: the commit just before the bad one may never have been applied.
 */
export async function lastGood({ source, load, secrets, chooses }: Origin): Promise<Project | undefined> {
  if (!source.history) return undefined;
  for await (const revision of source.history.earlier()) {
    const { project } = load(revision);
    if (!project) continue;
    for (const scope of project.meshes.filter(chooses)) {
      const ledger = await peekLedger(scope, secrets);
      if (ledger?.enforced) return load(await source.history.recall(ledger.enforced)).project;
    }
    break;
  }
  return undefined;
}

/** A mesh's ledger, by a connection of its own. Undefined when it cannot be read. */
export async function peekLedger(scope: MeshScope, secrets: Secrets): Promise<Ledger | undefined> {
  const { hub, http } = connect(addressOf(meshOf(scope).spec, secrets));
  return readLedger(hub, scope.project)
    .catch(() => undefined)
    .finally(() => http.close());
}
