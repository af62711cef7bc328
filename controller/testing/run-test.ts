import { join } from 'node:path';
import { differingRows, type RowDiff } from './row-diff.ts';
import { applyAll, compareRows, giveFile, giveTable, requireReady, type Bench } from './test-bench.ts';
import { faultIn, type Case } from './test-rows.ts';
import { narrowedTo, placeOf, runsOf, withoutStandInIds } from './test-runs.ts';
import { describeProblem } from '../connectors/row-problem.ts';
import { connectionKind } from '../kinds/connection.ts';
import { find } from '../kinds/kind.ts';
import { projectLoader, type Project } from '../manifests/load.ts';
import type { Position } from '../manifests/located-diagnostic.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { connect } from '../mesh/client.ts';
import type { ResourceId } from '../mesh/names.ts';
import { startSandbox } from '../sandbox/index.ts';
import type { Revision } from '../sources/source.ts';
import { messageOf } from '../support/redact.ts';
import { suggest } from '../support/suggest.ts';
import type { MeshOptions } from '../cli/options.ts';
import { accepted, lacksVariable } from '../cli/project.ts';
import type { RunReport } from '../cli/render/run.ts';
import { runResource } from '../running/run-on-hub.ts';
import { beaconsNamedIn, fileOf, filesDirOf, inSandbox, seed, startWorkers } from '../scratch/scratch-project.ts';

export interface TestResult extends Position {
  name: string;
  /** `error` when the test could not be carried out as it is written. */
  outcome: 'passed' | 'failed' | 'error';
  reason?: string;
  seconds: number;
  runs: RunReport[];
  tables: (RowDiff & { table: string })[];
}

type Findings = Pick<TestResult, 'reason' | 'runs' | 'tables'>;

/** Runs one test in a sandbox of its own. It never rejects. */
export async function runTest(test: Case, revision: Revision, options: MeshOptions): Promise<TestResult> {
  const started = performance.now();
  const found: Findings = { runs: [], tables: [] };
  let outcome: TestResult['outcome'];
  try {
    const { project, scope } = projectFor(test, revision, options);
    const runs = runsOf(test, scope);
    await onBench(test, project, withoutStandInIds(test, narrowedTo(scope, runs)), (bench) =>
      carryOut(bench, runs, found),
    );
    outcome = (found.reason ?? found.tables.some(differingRows)) ? 'failed' : 'passed';
  } catch (error) {
    [outcome, found.reason] = ['error', messageOf(error)];
  }
  const seconds = (performance.now() - started) / 1000;
  return { name: test.name, ...test.manifest.locate([]), outcome, seconds, ...found };
}

function projectFor(test: Case, revision: Revision, options: MeshOptions): { project: Project; scope: MeshScope } {
  const own = Object.entries(test.spec.vars).map(([name, value]) => [name, String(value)] as const);
  const loaded = projectLoader({ vars: { ...options.var, ...Object.fromEntries(own) }, offline: true })(revision);
  const unused = Object.keys(test.spec.vars).find((name) => lacksVariable(loaded, name));
  if (unused) throw faultIn(test, ['vars', unused], 'no manifest declares or uses this variable');
  const project = accepted(loaded);
  const mesh = test.spec.mesh ?? options.mesh;
  const scope = project.meshes.find(({ name }) => name === (mesh ?? name));
  if (scope) return { project, scope };
  const names = project.meshes.map(({ name }) => name);
  throw faultIn(test, ['mesh'], `there is no Mesh "${String(mesh)}".${suggest(String(mesh), names)}`);
}

async function onBench(
  test: Case,
  declared: Project,
  chosen: MeshScope,
  use: (bench: Bench) => Promise<void>,
): Promise<void> {
  const databeacons = beaconsNamedIn(chosen);
  const sandbox = await startSandbox({ databeacons });
  const client = connect({ url: sandbox.url, mapper: { url: sandbox.mapperUrl } });
  const seedDirectory = test.spec.seed ? join(test.root, 'seed') : undefined;
  let stopWorkers: (() => Promise<void>) | undefined;
  try {
    stopWorkers = await startWorkers(chosen, sandbox, seedDirectory);
    const project = inSandbox({ ...declared, meshes: [chosen] }, { mesh: chosen.name, url: sandbox.url, databeacons });
    for (const scope of project.meshes) {
      const bench: Bench = {
        test,
        target: { project, scope, client, secrets: () => Promise.reject(new Error('a test reads no secret')) },
        filesDir: filesDirOf(sandbox),
        databaseOf: (name) => join(sandbox.dataDir, fileOf(find(scope, connectionKind, name))),
        made: new Map(),
      };
      await applyAll(bench);
      if (seedDirectory) await seed(scope, sandbox.dataDir, seedDirectory);
      await use(bench);
    }
  } finally {
    await Promise.all([stopWorkers?.(), client.http.close()]);
    await sandbox.close();
  }
}

async function carryOut(bench: Bench, runs: readonly ResourceId[], found: Findings): Promise<void> {
  const { given, binds, fails, expect } = bench.test.spec;
  const { client, scope } = bench.target;
  for (const [index, one] of given.entries())
    await ('file' in one ? giveFile(bench, one, ['given', index]) : giveTable(bench, one, ['given', index]));

  let failure: string | undefined;
  for (const resource of runs) {
    await requireReady(bench, resource);
    const report = await runResource(client.hub, scope, resource, binds && { binds });
    found.runs.push(report);
    if (report.status === 'Complete') continue;
    const rows = report.steps.flatMap(({ problems = [] }) => problems.map(describeProblem));
    const reason = `${resource} failed: ${report.reason ?? report.status}`;
    failure = [reason, ...rows.filter((row) => !reason.includes(row))].join('\n');
    break;
  }
  if (fails === undefined) found.reason = failure;
  else if (!failure?.includes(fails))
    found.reason = `a run was to fail with "${fails}", but ${failure ?? 'all completed'}`;
  if (found.reason) return;

  for (const [index, one] of expect.entries())
    found.tables.push({ table: placeOf(one), ...(await compareRows(bench, one, ['expect', index])) });
}
