import { projectLoader } from '../../manifests/load.ts';
import { formatPosition } from '../../manifests/problem.ts';
import { count, groupBy } from '../../support/collections.ts';
import type { OutputOptions, SourceOptions } from '../options.ts';
import { openSource } from '../source.ts';
import { paint, printResult } from '../terminal.ts';

export default async function validate(options: SourceOptions & OutputOptions): Promise<number> {
  const source = await openSource(options);
  const revision = await source.read().finally(() => source.close());
  const { project, problems, skipped } = projectLoader({ vars: options.var, offline: true })(revision);
  const valid = project !== undefined && !problems.length;

  const result = {
    valid,
    project: project?.name,
    revision: revision.id,
    resources: project?.resourceCount,
    problems,
    skipped,
  };
  printResult(options, result, () => [
    ...[...groupBy(skipped, ({ file }) => file)].map(([file, { length }]) =>
      paint('dim', `${file}: skipped ${count(length, 'document')} of another tool`),
    ),
    ...problems.map((problem) => {
      const position = formatPosition(problem);
      return `${position && paint('bold', `${position}: `)}${paint(undefined, problem.message)}`;
    }),
    valid
      ? paint(
          'green',
          `✓ Project ${project.name} is valid: ${count(project.resourceCount, 'resource')} in ${count(revision.files.length, 'file')}.`,
        )
      : paint('red', `✗ ${count(problems.length, 'problem')}.`),
  ]);
  return valid ? 0 : 1;
}
