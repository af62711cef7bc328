import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const ROOT = join(import.meta.dirname, '../..');
export const RUNS = Number(process.env.BENCH_RUNS ?? 3);

export const MAIN = process.env.BENCH_MAIN ?? join(ROOT, 'dist/cli/main.js');
/** The `dist/cli/main.js` of an earlier release, to compare with. */
export const EARLIER = process.env.BENCH_EARLIER;
const scratch = mkdtempSync(join(tmpdir(), 'meshops-bench-'));
const children = new Set<ReturnType<typeof spawn>>();
process.on('exit', () => {
  for (const child of children) child.kill();
  rmSync(scratch, { recursive: true, force: true });
});

export function folder(files: Record<string, string> = {}) {
  const path = mkdtempSync(join(scratch, 'f-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text);
  return path;
}

export function percentile(values: readonly number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export const median = (values: readonly number[]) => percentile(values, 0.5);

export async function seconds(work: () => Promise<unknown>) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Takes the measurements in turn, round after round, so that a slow spell falls on all. Gives the median of each. */
export async function medians<Name extends string>(works: Record<Name, () => Promise<number>>, runs = RUNS) {
  const samples = Object.entries<() => Promise<number>>(works).map(([name, work]) => ({
    name,
    work,
    values: [] as number[],
  }));
  for (let run = 0; run < runs; run++) for (const { work, values } of samples) values.push(await work());
  return Object.fromEntries(samples.map(({ name, values }) => [name, median(values)])) as Record<Name, number>;
}

export function node(...args: string[]) {
  const child = spawn(process.execPath, args, { cwd: ROOT, stdio: ['ignore', 'pipe', 'pipe'] });
  children.add(child);
  const output = { text: '' };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output.text += text));
  const ended = once(child, 'close').then(() => children.delete(child));
  const memory = (field: string) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${String(child.pid)}/status`, 'utf8'))?.[1]) /
    1024;
  return {
    output,
    /** In MiB. These two need Linux. */
    resident: () => memory('VmRSS'),
    peak: () => memory('VmHWM'),
    stop: () => (child.kill(), ended),
    async succeed() {
      await ended;
      if (child.exitCode !== 0) throw new Error(`${args.join(' ')} failed:\n${output.text.slice(-2000)}`);
      return output.text;
    },
  };
}

export const start = (...args: string[]) => node(MAIN, ...args);
export const meshops = (...args: string[]) => start(...args).succeed();

export async function until<T>(found: () => T | Promise<T>, pauseMs = 20): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 900_000; Date.now() < deadline;) {
    const value = await found();
    if (value) return value;
    await sleep(pauseMs);
  }
  throw new Error(`gave up waiting for ${found.toString()}`);
}

/** A controller that logs each pass. */
export function controller(...args: string[]) {
  const running = start('controller', '--listen', '127.0.0.1:0', '--log-level', 'debug', ...args);
  const passes = () =>
    [...running.output.text.matchAll(/"mesh":"([^"]+)".*"seconds":([\d.]+),"changes":(\d+)/g)].map(
      ([, mesh, time, changes]) => ({ mesh, seconds: Number(time), changes: Number(changes) }),
    );
  return { ...running, passes, url: () => until(() => /"url":"([^"]+)"/.exec(running.output.text)?.[1]) };
}

export const time = (value: number) => (value < 1 ? `${(value * 1000).toFixed(0)} ms` : `${value.toFixed(2)} s`);
export const ratio = (value: number) => `${value.toFixed(value < 10 ? 2 : 1)}×`;
export const mebibytes = (value: number) => `${value.toFixed(0)} MiB`;

export function report(work: string, ...figures: (string | false)[]) {
  console.log(`| ${work} | ${figures.filter(Boolean).join('; ')} |`);
}
