import type { MeshOptions, OutputOptions } from '../options.ts';
import { withTargets } from '../project.ts';
import { renderPreview, renderProblems } from '../render/rows.ts';
import { askForBinds, runHere, syncResource, type RowOptions } from '../../running/run-locally.ts';
import { paint, printResult } from '../terminal.ts';

interface Options extends MeshOptions, OutputOptions, RowOptions {
  side: 'source' | 'target';
}

export default function preview(options: Options, name: string): Promise<number> {
  const id = `Mapping/${name.replace(/^mapping\//i, '')}`;
  return withTargets(options, async ([target, another]) => {
    if (!target || another) throw new Error('preview shows one Mesh. Choose it with --mesh NAME');
    const mapping = syncResource(target.scope, id, 'preview');
    const binds = await askForBinds(target.scope, [id], options.bind);
    const show = { what: options.side, limit: options.limit };
    const { reason, steps } = await runHere(target, mapping, { binds, show }, options.filesDir);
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
