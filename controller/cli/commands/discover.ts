import { draftManifests, draftReplication } from '../../authoring/draft-manifests.ts';
import { connectionAt, inventory, tableAt } from '../../authoring/inventory.ts';
import type { Scope } from '../../kinds/kind.ts';
import { API_VERSION, resourceName } from '../../kinds/metadata.ts';
import { check } from '../../manifests/check.ts';
import { manifestText } from '../../manifests/write.ts';
import type { Hub } from '../../mesh/hub.ts';
import { secretsFrom } from '../../secrets/store.ts';
import { namedMesh, withNamedHub } from '../named-hub.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { withManagedMeshes } from '../project.ts';
import { renderInventory } from '../render/inventory.ts';
import { paint, printResult, warn } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions {
  username?: string;
  to?: string;
  key?: string[];
  name?: string;
}

export default function discover(options: Options, place?: string): Promise<number> {
  const { to, key: keys, name } = options;
  if (to === undefined && (keys ?? name) !== undefined) throw new Error('--key and --name go with --to');
  const [diagnostic] = check(resourceName.optional(), name, []).diagnostics ?? [];
  if (diagnostic) throw new Error(`--name ${diagnostic.message}`);

  return withHub(options, async (hub, scope) => {
    if (to === undefined) {
      const beacons = await inventory(hub, place);
      printResult(options, { beacons }, () => renderInventory(beacons));
      return beacons.some(({ error }) => error) ? 1 : 0;
    }
    const whole = await connectionAt(hub, place ?? '');
    const into = whole && (await connectionAt(hub, to));
    const { manifests, notes } = into
      ? draftReplication(whole, into.connection, name, scope)
      : draftManifests({ source: await tableAt(hub, place ?? ''), target: await tableAt(hub, to), keys, name }, scope);
    const documents = manifests.map(({ comment, ...manifest }) => ({ apiVersion: API_VERSION, ...manifest }));
    printResult(options, { manifests: documents, notes }, () => [manifestText(manifests).trimEnd()]);
    // The notes are comments in the draft, where nobody sees them while it goes to a file.
    if (options.output === 'text' && !process.stdout.isTTY) for (const note of notes) warn(paint(undefined, note));
    return 0;
  });
}

/** With `--url` alone there need be no project yet. */
async function withHub(options: Options, use: (hub: Hub, scope?: Scope) => Promise<number>): Promise<number> {
  const { url, username, hasFile, git } = options;
  if (url === undefined || hasFile || git !== undefined) {
    if (username !== undefined) throw new Error('--username goes with --url alone. A Mesh has spec.auth');
    return withManagedMeshes(options, ([first, ...others]) => {
      if (first && !others.length) return use(first.client.hub, first.scope);
      throw new Error('discover looks at one Mesh. Choose it with --mesh NAME');
    });
  }
  return withNamedHub(namedMesh(options), secretsFrom({ ...options, env: process.env }), ({ hub }) => use(hub));
}
