import { relative, sep } from 'node:path';
import { testsIn } from '../../testing/test-spec.ts';
import { causesFirst } from '../../manifests/causes.ts';
import { projectLoader } from '../../manifests/load.ts';
import { formatPosition, formatDiagnostic, type LocatedDiagnostic } from '../../manifests/located-diagnostic.ts';
import { count, groupBy } from '../../support/collections.ts';
import type { OutputOptions, SourceOptions } from '../options.ts';
import { renderAnnotation } from '../render/annotations.ts';
import { openSource } from '../source.ts';
import { paint, printResult } from '../terminal.ts';

export default async function validate(options: SourceOptions & OutputOptions<'github'>): Promise<number> {
  const source = await openSource(options);
  const revision = await source.read().finally(() => source.close());
  const { project, skipped, ...loaded } = projectLoader({ vars: options.var, offline: true })(revision);
  const problems = [...loaded.problems, ...testsIn(revision).problems].sort(causesFirst);
  const valid = project !== undefined && !problems.length;

  const result = {
    valid,
    project: project?.name,
    revision: revision.id,
    resources: project?.resourceCount,
    problems,
    skipped,
  };
  const notices = [...groupBy(skipped, ({ file }) => file)].map(([file, { length }]) => ({
    file,
    message: `skipped ${count(length, 'document')} of another tool`,
  }));
  const render = options.output === 'github' ? annotation : renderDiagnostic;
  printResult({ output: options.output === 'json' ? 'json' : 'text' }, result, () => [
    ...notices.map((notice) => render('notice', notice, options)),
    ...problems.map((diagnostic) => render('error', diagnostic, options)),
    valid
      ? paint(
          'green',
          `✓ Project ${project.name} is valid: ${count(project.resourceCount, 'resource')} in ${count(revision.files.length, 'file')}.`,
        )
      : paint('red', `✗ ${count(problems.length, 'problem')}.`),
  ]);
  return valid ? 0 : 1;
}

function renderDiagnostic(level: 'error' | 'notice', diagnostic: LocatedDiagnostic): string {
  if (level === 'notice') return paint('dim', formatDiagnostic(diagnostic));
  const position = formatPosition(diagnostic);
  return `${position && paint('bold', `${position}: `)}${paint(undefined, diagnostic.message)}`;
}

/** GitHub finds a file from the root of the repository, whatever the step's working directory is. */
function annotation(level: 'error' | 'notice', diagnostic: LocatedDiagnostic, { git }: SourceOptions): string {
  const { GITHUB_WORKSPACE: root = '.' } = process.env;
  const file = diagnostic.file && !git ? relative(root, diagnostic.file).replaceAll(sep, '/') : diagnostic.file;
  return renderAnnotation(level, { ...diagnostic, file });
}
