import { expect } from 'vitest';
import { projectOn } from '../databases/project.ts';
import { directory, meshops, start } from '../support/cli.ts';
import { doc, type Doc, type Spec } from '../support/manifests.ts';
import { eventually, sandboxMesh } from '../support/mesh.ts';
import { runOn } from './harness.ts';

/** The spec of a Connection that one worker opens. */
export const openedBy = (worker: string, { type, config }: { type: string; config: Spec }, more?: Spec) => ({
  workers: [worker],
  type,
  config,
  ...more,
});

/** A sandbox and a Project with these Connections. Its workers are processes, which read the directory `source`. */
export async function withOwnSource(connections: Record<string, Spec>, docs: readonly Doc[] = []) {
  const mesh = await sandboxMesh();
  const project = projectOn(mesh, [
    doc('Mesh', 'main', { url: mesh.url }),
    ...Object.entries(connections).map(([name, spec]) => doc('Connection', name, spec)),
  ]);
  const source = directory({ 'all.yaml': project.yaml(docs) });
  return {
    mesh,
    project,
    source,
    run: (id = 'Mapping/m') => runOn(mesh.url, project.hash(id)),
    meshops: (...args: string[]) => meshops(args, { cwd: source.path }),
    startWorker: async (name: string, args = ['-f', source.path]) => {
      const worker = start(['worker', '--name', name, ...args]);
      await eventually(() => expect(worker.output.stderr).toContain('joined the hub'));
      return worker;
    },
  };
}
