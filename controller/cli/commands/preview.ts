import { resolveBinds } from '../../running/binds.ts';
import { runLocally, syncResource } from '../../running/run-locally.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { withProgress } from '../progress.ts';
import { withManagedMeshes } from '../project.ts';
import { renderPreview, renderProblems } from '../render/rows.ts';
import type { RowOptions } from '../sync-options.ts';
import { askForBind, paint, printResult } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions, RowOptions {
  side: 'source' | 'target';
}

export default function preview(options: Options, name: string): Promise<number> {
  const id = `Mapping/${name.replace(/^mapping\//i, '')}`;
  return withManagedMeshes({ ...options, offline: true }, async ([managed, another]) => {
    if (!managed || another) throw new Error('preview shows one Mesh. Choose it with --mesh NAME');
    const mapping = syncResource(managed.scope, id, 'preview');
    const binds = await resolveBinds(managed.scope, [id], options.bind, askForBind);
    const show = { what: options.side, limit: options.limit };
    const { reason, steps } = await withProgress((onProgress) =>
      runLocally(managed, mapping, { binds, show }, { ...options, opensDatabases: true }, onProgress),
    );
    const [found] = steps;
    if (!found?.preview) throw new Error(paint(undefined, String(reason)));
    const table = found.preview;
    printResult(options, { ...table, problems: found.problems }, () => [
      ...renderPreview(table),
      ...renderProblems(found),
    ]);
    return found.rejected ? 1 : 0;
  });
}
