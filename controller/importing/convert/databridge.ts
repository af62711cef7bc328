import { basename, dirname, join, parse, resolve } from 'node:path';
import { z } from 'zod';
import { binds, type Binds } from '../../sql/query.ts';
import { isRecord } from '../../support/collections.ts';
import { idOf, type Draft, type Drafts, type Origin, type Remark } from '../drafts.ts';
import { isEmpty } from '../unknown-keys.ts';
import type { ConvertSettings, Format } from './conversion.ts';
import { bridge, fileName, mappingOf, queryOf, type BridgeMapping, type Site } from './databridge-bridge.ts';
import { bytesOf, contentOf, originAt, parseInput, readInput, type Input } from './input.ts';

const timing = { name: z.string().optional(), cron: z.string().optional() };
const bridgeJob = z.strictObject({ ...bridge.shape, ...timing, type: z.literal('bridge').optional() });
const batchJob = z.strictObject({ ...timing, type: z.literal('batch'), name: fileName });
const jobs = z.array(z.discriminatedUnion('type', [bridgeJob, batchJob], 'must be bridge or batch'));
const batchFile = z.array(bridgeJob);

type Step = BridgeMapping & { draft: Draft };

interface Work extends Site {
  drafts: Drafts;
  /** By what the bridge says, so that one that is listed twice is one Mapping. */
  steps: Map<string, Step | undefined>;
}

export const databridge: Format = {
  name: 'a DataBridge schedule or batch file',
  recognises: (value) =>
    Array.isArray(value) && value.some((job) => isRecord(job) && ('cron' in job || 'destination' in job)),

  async draft(input, drafts, settings) {
    const work = await workFor(input, drafts, settings);
    const content = contentOf(input, jobs, drafts);
    if (content.every(({ type, cron }) => type !== 'batch' && cron === undefined)) {
      const steps = await stepsOf(input, batchFile.parse(content), work);
      draftBatch(parse(input.file).name, steps, undefined, originAt(input, [], 'the batch'), work);
      return;
    }
    for (const [index, job] of content.entries()) {
      const origin = originAt(input, [index], job.type === 'batch' ? `batch ${job.name}` : labelOf(job));
      if (job.type === 'batch') await scheduledBatch(job, origin, work);
      else scheduledBridge(await stepOf(job, origin, work), job.cron, origin, work);
    }
  },
};

async function workFor({ file }: Input, drafts: Drafts, settings: ConvertSettings): Promise<Work> {
  const { project, beacon, databridgeDir, databridgeConfig } = settings;
  let defaultBinds: Binds = {};
  if (databridgeConfig !== undefined) {
    const config = z.object({ defaultBindVars: binds.default({}) });
    defaultBinds = contentOf(await readInput(databridgeConfig), config, drafts).defaultBindVars;
    const spec = isEmpty(defaultBinds) ? undefined : { binds: defaultBinds };
    drafts.add({ subject: 'the project' }, () => ({ kind: 'Project', metadata: { name: project }, spec }));
  }
  function connection(module: string, engine: string): string {
    drafts.add({ subject: `module ${module}` }, (remark) => {
      remark(`its credentials were not read. Give it type: ${engine} and a config, unless "${beacon}" has it`, 'to do');
      return { kind: 'Connection', metadata: { name: module }, spec: { beacon } };
    });
    return module;
  }
  const beside = dirname(resolve(file));
  const directory = databridgeDir ?? (basename(beside) === 'batches' ? dirname(beside) : beside);
  return { drafts, directory, defaultBinds, connection, targets: new Set(), steps: new Map() };
}

function labelOf({ name, source, table, destination }: z.infer<typeof bridgeJob>): string {
  return `bridge ${name ?? `${source} ${table} => ${destination}`}`;
}

async function stepOf(job: z.infer<typeof bridgeJob>, origin: Origin, work: Work): Promise<Step | undefined> {
  const { source, table, destination, update } = job;
  const key = JSON.stringify([source, table, destination, update, typeof job.binds === 'object' && job.binds]);
  if (work.steps.has(key)) return work.steps.get(key);
  const query = await queryOf(job, work.directory);
  let made: BridgeMapping | undefined;
  const draft = work.drafts.add(origin, (remark) => {
    made = mappingOf(job, query, work, remark);
    const name = work.drafts.name('Mapping', `${source} ${table} to ${destination}`);
    return { kind: 'Mapping', metadata: { name }, spec: { title: job.name, ...made.spec } };
  });
  return work.steps.set(key, draft && made && { ...made, draft }).get(key);
}

async function stepsOf(input: Input, members: z.infer<typeof batchFile>, work: Work): Promise<(Step | undefined)[]> {
  const steps = [];
  for (const [index, job] of members.entries())
    steps.push(await stepOf(job, originAt(input, [index], labelOf(job)), work));
  return steps;
}

async function scheduledBatch({ name, cron }: z.infer<typeof batchJob>, origin: Origin, work: Work): Promise<void> {
  const path = join('batches', `${name}.json`);
  const file = join(work.directory, path);
  const bytes = await bytesOf(file);
  if (!bytes) {
    work.drafts.note(origin, `there is no ${path} to take its steps from. See --databridge-dir`);
    return;
  }
  const input = parseInput(file, bytes);
  draftBatch(name, await stepsOf(input, contentOf(input, batchFile, work.drafts), work), cron, origin, work);
}

/** A Mapping has one schedule, so a further one is a Batch of one step. */
function scheduledBridge(step: Step | undefined, cron: string | undefined, origin: Origin, work: Work): void {
  if (!step || cron === undefined) return;
  const { manifest, notes } = step.draft;
  if (manifest.spec?.schedule) {
    draftBatch(manifest.metadata.name, [step], cron, origin, work);
    return;
  }
  const remark: Remark = (message, level = 'changed') => void notes.push({ ...origin, level, message });
  manifest.spec = { ...manifest.spec, ...scheduleOf([step], cron, remark) };
}

function draftBatch(
  name: string,
  all: readonly (Step | undefined)[],
  cron: string | undefined,
  origin: Origin,
  work: Work,
): void {
  const steps = all.filter((step) => step !== undefined);
  if (steps.length < all.length) {
    work.drafts.note(origin, 'one of its bridges is left out');
    return;
  }
  work.drafts.add(origin, (remark) => ({
    kind: 'Batch',
    metadata: { name: work.drafts.name('Batch', name) },
    spec: { steps: steps.map(({ draft }) => idOf(draft.manifest)), ...scheduleOf(steps, cron, remark) },
  }));
}

function scheduleOf(steps: readonly Step[], cron: string | undefined, remark: Remark): Record<string, unknown> {
  if (cron === undefined) return {};
  const unbound = [...new Set(steps.flatMap((step) => step.unbound))];
  if (unbound.length) {
    const advice = `Convert with --databridge-config, or set the Project's binds and then schedule: "${cron}"`;
    remark(`it has no schedule, as there is no value for :${unbound.join(', :')}. ${advice}`, 'to do');
    return {};
  }
  const awaited = [...new Set(steps.flatMap((step) => step.waitsFor ?? []))];
  if (awaited.length) remark(`its schedule is suspended until ${awaited.join(' and ')}`, 'to do');
  return { schedule: cron, suspend: awaited.length > 0 || undefined };
}
