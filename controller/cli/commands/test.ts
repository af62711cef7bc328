import { existsSync } from 'node:fs';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { testsIn, type Test } from '../../testing/test-spec.ts';
import { projectLoader } from '../../manifests/load.ts';
import { directorySource } from '../../sources/directory.ts';
import { suggest } from '../../support/suggest.ts';
import type { MeshOptions, OutputOptions } from '../options.ts';
import { accepted, chosenMeshes } from '../project.ts';
import { Rejected } from '../../manifests/rejected.ts';
import { JUNIT_START, renderJunit } from '../render/junit.ts';
import { renderTest, renderTotals } from '../render/tests.ts';
import { print, printResult } from '../terminal.ts';
import { runTest, type TestResult } from '../../testing/run-test.ts';

interface Options extends MeshOptions, OutputOptions<'junit'> {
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
  for (const one of names.length ? named(tests, names) : tests) {
    const result = await runTest({ ...one, root }, revision, options);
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

function named(tests: readonly Test[], names: readonly string[]): Test[] {
  const known = tests.map(({ name }) => name);
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`there is no Test "${unknown}".${suggest(unknown, known)}`);
  return tests.filter(({ name }) => names.includes(name));
}

/** An earlier report is replaced, and no other file. */
async function requireReport(file: string): Promise<void> {
  const text = existsSync(file) ? await readFile(file, 'utf8') : '';
  if (text && !text.startsWith(JUNIT_START)) throw new Error(`${file} exists, and is not a report of meshops test`);
}
