import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { projectLoader } from '../../manifests/load.ts';
import { chosenMeshes } from '../../manifests/origin.ts';
import { accepted, Rejected } from '../../manifests/rejected.ts';
import type { ModuleSettings } from '../../scratch/scratch-modules.ts';
import { directorySource } from '../../sources/directory.ts';
import { runTest, type TestResult } from '../../testing/run-test.ts';
import { testsIn, testsNamed } from '../../testing/test-spec.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { withProgress } from '../progress.ts';
import { JUNIT_START, renderJunit } from '../render/junit.ts';
import { renderTest, renderTotals } from '../render/tests.ts';
import { print, printResult } from '../terminal.ts';

interface Options extends MeshOptions, ModuleSettings, OutputOptions<'junit'> {
  junit?: string;
}

export default async function test(options: Options, names: readonly string[]): Promise<number> {
  const { file, output, junit, mesh } = options;
  const revision = await directorySource(file).read();
  const loaded = projectLoader({ vars: options.var, offline: true })(revision);
  const { tests, problems } = testsIn(revision);
  if (loaded.problems.length || problems.length) throw new Rejected([...loaded.problems, ...problems]);
  const project = accepted(loaded);
  chosenMeshes(project, { chooses: ({ name }) => name === (mesh ?? name) }, options);
  if (!tests.length) throw new Error(`${file} has no tests. Add a document with kind: Test`);
  if (junit !== undefined) await requireReport(junit);

  const root = (await stat(file)).isDirectory() ? file : dirname(file);
  const results: TestResult[] = [];
  for (const one of testsNamed(tests, names)) {
    const result = await withProgress((onProgress) => runTest({ ...one, root }, revision, { ...options, onProgress }));
    results.push(result);
    if (output === 'text') print(...renderTest(result));
  }

  const passed = results.every(({ outcome }) => outcome === 'passed');
  if (output === 'junit') print(renderJunit(project.name, results));
  else printResult({ output }, { project: project.name, passed, tests: results }, () => [renderTotals(results)]);
  if (junit !== undefined) {
    await mkdir(dirname(junit), { recursive: true });
    await writeFile(junit, `${renderJunit(project.name, results)}\n`);
  }
  return passed ? 0 : 1;
}

/** An earlier report is replaced, and no other file. */
async function requireReport(file: string): Promise<void> {
  const text = existsSync(file) ? await readFile(file, 'utf8') : '';
  if (text && !text.startsWith(JUNIT_START)) throw new Error(`${file} exists, and is not a report of meshops test`);
}
