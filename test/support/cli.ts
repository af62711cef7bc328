import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratch, type Files } from '../sources/scratch.ts';
import { eventually } from './mesh.ts';

export const ROOT = join(import.meta.dirname, '../..');

export interface CliOptions {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

/** Starts the built command. It is ended, at the latest, with the test. */
export function start(args: readonly string[], { cwd, env, input }: CliOptions = {}) {
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli/main.js'), ...args], {
    cwd,
    env: { ...process.env, FORCE_COLOR: '0', ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
  child.stdin.end(input);
  const ended = once(child, 'close').then(() => ({ ...output, code: child.exitCode }));
  const stop = () => (child.kill('SIGTERM'), ended);
  onTestFinished(async () => {
    await stop();
  });
  return { output, ended, stop, signal: (name: NodeJS.Signals) => child.kill(name) };
}

export const meshops = (args: readonly string[], options?: CliOptions) => start(args, options).ended;

/** Starts a controller on a free port, and waits until it listens. */
export async function startController(args: readonly string[], options?: CliOptions) {
  const running = start(['controller', '--listen', '127.0.0.1:0', ...args], options);
  const url = await eventually(() => {
    const found = /"url":"([^"]+)","msg":"controller started"/.exec(running.output.stderr)?.[1];
    if (!found) throw new Error(`the controller has not started: ${running.output.stderr}`);
    return found;
  });
  const get = async (path: string) => (await fetch(url + path)).text();
  return { ...running, url, get, status: async () => JSON.parse(await get('/status')) as unknown };
}

/** A temporary directory. `write` replaces a file in one step, as most editors do. */
export function directory(files: Files = {}) {
  const path = scratch(files);
  function write(name: string, text: string) {
    writeFileSync(join(path, '.draft'), text);
    renameSync(join(path, '.draft'), join(path, name));
  }
  return { path, write, remove: (name: string) => rmSync(join(path, name)) };
}
