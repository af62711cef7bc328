import { join } from 'node:path';
import { placeOf } from '../connectors/specs.ts';
import { describeProblem } from '../connectors/row-problem.ts';
import { connectionKind } from '../kinds/connection.ts';
import { find } from '../kinds/kind.ts';
import { projectLoader, type Project } from '../manifests/load.ts';
import type { Position } from '../manifests/located-diagnostic.ts';
import { accepted, lacksVariable } from '../manifests/rejected.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ResourceId } from '../mesh/names.ts';
import { runResource } from '../running/run-on-hub.ts';
import type { OnProgress, RunReport } from '../running/run-report.ts';
import { startScratchMesh } from '../scratch/scratch-mesh.ts';
import type { ModuleSettings } from '../scratch/scratch-modules.ts';
import { fileOf } from '../scratch/scratch-project.ts';
import type { Revision } from '../sources/source.ts';
import { messageOf } from '../support/redact.ts';
import { suggest } from '../support/suggest.ts';
import { differingRows, type RowDiff } from './row-diff.ts';
import { withoutStandInIds } from './stand-ins.ts';
import { applyAll, compareRows, giveFile, giveTable, requireReady, type TestEnvironment } from './test-environment.ts';
import { giveModule } from './test-modules.ts';
import { errorAt, type TestCase } from './test-rows.ts';
import { narrowedTo, runsOf } from './test-runs.ts';

export interface TestResult extends Position {
  name: string;
  /** `error` when the test could not be carried out as it is written. */
  outcome: 'passed' | 'failed' | 'error';
  reason?: string;
  seconds: number;
  runs: RunReport[];
  tables: (RowDiff & { table: string })[];
}

export interface TestOptions extends ModuleSettings {
  /** For a test that names no Mesh. */
  mesh?: string;
  var?: Record<string, string>;
  onProgress?: OnProgress;
}

type Findings = Pick<TestResult, 'reason' | 'runs' | 'tables'>;

/** Runs one test in a sandbox of its own. It never rejects. */
export async function runTest(test: TestCase, revision: Revision, options: TestOptions): Promise<TestResult> {
  const started = performance.now();
  const found: Findings = { runs: [], tables: [] };
  let outcome: TestResult['outcome'];
  try {
    const { project, scope } = projectFor(test, revision, options);
    const runs = runsOf(test, scope);
    await withEnvironment(test, project, withoutStandInIds(test, narrowedTo(scope, runs)), options, (environment) =>
      carryOut(environment, runs, found, options.onProgress),
    );
    outcome = (found.reason ?? found.tables.some(differingRows)) ? 'failed' : 'passed';
  } catch (error) {
    outcome = 'error';
    found.reason = messageOf(error);
  }
  const seconds = (performance.now() - started) / 1000;
  return { name: test.name, ...test.manifest.locate([]), outcome, seconds, ...found };
}

function projectFor(test: TestCase, revision: Revision, options: TestOptions): { project: Project; scope: MeshScope } {
  const own = Object.entries(test.spec.vars).map(([name, value]) => [name, String(value)] as const);
  const loaded = projectLoader({ vars: { ...options.var, ...Object.fromEntries(own) }, offline: true })(revision);
  const unused = Object.keys(test.spec.vars).find((name) => lacksVariable(loaded, name));
  if (unused) throw errorAt(test, ['vars', unused], 'no manifest declares or uses this variable');
  const project = accepted(loaded);
  const mesh = test.spec.mesh ?? options.mesh;
  const scope = project.meshes.find(({ name }) => name === (mesh ?? name));
  if (scope) return { project, scope };
  const names = project.meshes.map(({ name }) => name);
  throw errorAt(test, ['mesh'], `there is no Mesh "${String(mesh)}".${suggest(String(mesh), names)}`);
}

async function withEnvironment(
  test: TestCase,
  declared: Project,
  chosen: MeshScope,
  moduleSettings: ModuleSettings,
  use: (environment: TestEnvironment) => Promise<void>,
): Promise<void> {
  const seedDirectory = test.spec.seed ? join(test.root, 'seed') : undefined;
  const scratch = await startScratchMesh(declared, chosen, {
    seedDirectory,
    noSecrets: 'a test reads no secret',
    moduleSettings,
  });
  const { managed, sandbox, filesDir, modules } = scratch;
  try {
    const environment: TestEnvironment = {
      test,
      managed,
      filesDir,
      modules,
      databaseOf: (name) => join(sandbox.dataDir, fileOf(find(managed.scope, connectionKind, name))),
      made: new Map(),
    };
    await applyAll(environment);
    await scratch.seed();
    await use(environment);
  } finally {
    await scratch.close();
  }
}

async function carryOut(
  environment: TestEnvironment,
  runs: readonly ResourceId[],
  found: Findings,
  onProgress?: OnProgress,
): Promise<void> {
  const { given, binds, fails, expect } = environment.test.spec;
  const { client, scope } = environment.managed;
  for (const [index, one] of given.entries()) {
    const path = ['given', index];
    if ('module' in one) await giveModule({ ...environment, scope }, one, path);
    else await ('file' in one ? giveFile(environment, one, path) : giveTable(environment, one, path));
  }

  let failure: string | undefined;
  for (const resource of runs) {
    await requireReady(environment, resource);
    const report = await runResource(client.hub, scope, resource, binds && { binds }, onProgress);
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
    found.tables.push({ table: placeOf(one), ...(await compareRows(environment, one, ['expect', index])) });
}
