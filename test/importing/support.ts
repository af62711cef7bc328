import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { outcomeOf } from '../../controller/graphs/outcome.ts';
import type { ConvertSettings } from '../../controller/importing/convert/conversion.ts';
import { convertFile } from '../../controller/importing/convert/convert-file.ts';
import type { Drafts } from '../../controller/importing/drafts.ts';
import { exportMesh } from '../../controller/importing/export/export-mesh.ts';
import { filesOf } from '../../controller/importing/layout.ts';
import { addressOf, meshKind, meshOf } from '../../controller/kinds/mesh.ts';
import { formatPosition } from '../../controller/manifests/located-diagnostic.ts';
import { connect } from '../../controller/mesh/client.ts';
import { graphHash } from '../../controller/mesh/names.ts';
import { runGraph } from '../../controller/mesh/runs.ts';
import { applyPlan, planMesh } from '../../controller/reconcile/pass.ts';
import { needsAttention } from '../../controller/reconcile/states.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { Worker } from '../../controller/worker/worker.ts';
import { scratch, type Files } from '../sources/scratch.ts';
import { load, type Doc } from '../support/manifests.ts';
import type { TestMesh } from '../support/mesh.ts';

/** What an import would write and say. It is held to its word that the files validate. */
function resultOf(drafts: Drafts) {
  const files = filesOf(drafts);
  expect(load(files).messages).toEqual([]);
  const docs = Object.values(files).flatMap((text) => parseAllDocuments(text).map((one) => one.toJS() as Doc));
  const notes = [...drafts.notes, ...[...drafts.kept.values()].flatMap((draft) => draft.notes)];
  return {
    files,
    notes,
    specs: Object.fromEntries(docs.map(({ kind, metadata, spec }) => [`${kind}/${metadata.name}`, spec])),
    said: notes.map((note) => `${formatPosition(note)} ${note.level}: ${note.subject}: ${note.message}`).join('\n'),
  };
}

export async function exported({ url, mapperUrl }: Pick<TestMesh, 'url' | 'mapperUrl'>, project = 'adopted') {
  const mesh = { url, ...(mapperUrl && { mapper: { url: mapperUrl } }) };
  const secrets = secretsFrom({ env: {} });
  const client = connect(addressOf(meshKind.spec.parse(mesh), secrets));
  return resultOf(await exportMesh({ project, mesh, client, secrets }).finally(() => client.http.close()));
}

/** Converts the first of the files. */
export async function converted(files: Files, settings: Partial<ConvertSettings> = {}) {
  const file = join(scratch(files), String(Object.keys(files)[0]));
  return resultOf(await convertFile(file, { project: 'converted', beacon: 'lake-databeacon', ...settings }));
}

/** Manifests at work on their Mesh, or on the hub at `url`. */
export function managed(files: Record<string, string>, url?: string, env: Record<string, string> = {}) {
  const { project, messages } = load(files, { url });
  const scope = project?.meshes[0];
  if (!scope) throw new Error(messages.join('\n'));
  const secrets = secretsFrom({ env });
  const client = connect(addressOf(meshOf(scope).spec, secrets));
  const target = { project, scope, secrets, client };
  let worker: Worker | undefined;
  onTestFinished(async () => {
    await worker?.stop();
    await client.http.close();
  });
  return {
    startWorker: (filesDir?: string) =>
      (worker = new Worker({ hub: client.hub, name: 'meshops-worker', filesDir })).joined,
    /** Gives the changes that it made. All must go well, and the next plan must be empty. */
    async apply() {
      const { states, results } = await applyPlan(target, await planMesh(target));
      expect(states.filter(needsAttention)).toEqual([]);
      const { changes, withheld, blocked } = (await planMesh(target)).plan;
      expect([changes, withheld, [...blocked]]).toEqual([[], [], []]);
      return results.map(({ change }) => `${change.action} ${change.object.type.name}`);
    },
    run: async (id: string) => outcomeOf(await runGraph(client.hub, graphHash(project.name, id), () => undefined)),
  };
}
