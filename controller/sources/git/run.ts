import { spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { redact } from '../../support/redact.ts';
import { MAX_TOTAL_BYTES } from '../limits.ts';
import { endProcessTree } from './process-tree.ts';
import { ALLOWED_PROTOCOLS } from './url.ts';

export interface Settings {
  /** Passed in the environment, so that it shows in neither the process list nor a file. */
  config: readonly (readonly [key: string, value: string])[];
  env: Record<string, string>;
}

export interface Call extends Partial<Settings> {
  input?: string;
  limitMs?: number;
}

/** Runs git in one repository, and gives its stdout. */
export type Git = (args: string[], call?: Call) => Promise<Buffer>;

/** Git failed, which the server or a damaged cache can be the cause of. */
export class GitFailure extends Error {}

/** Git was stopped, so nothing is known about the commit or the cache. */
export class GitStopped extends Error {}

const LIMIT_MS = 60_000;
const MAX_OUTPUT_BYTES = MAX_TOTAL_BYTES * 1.25;

const CONFIG: Settings['config'] = [
  ['core.hooksPath', devNull],
  ['credential.interactive', 'false'],
  ['gc.autoDetach', 'false'],
  ['maintenance.autoDetach', 'false'],
  ['http.lowSpeedLimit', '1'],
  ['http.lowSpeedTime', '60'],
];

const ENV = {
  GIT_ALLOW_PROTOCOL: ALLOWED_PROTOCOLS,
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  LC_ALL: 'C',
};

// Of git's variables, those pass that say how to reach a server. In a git hook, the others name another repository.
const WITHHELD = /^(MESHOPS_|GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY|VALUE)|SSH|SSL_|PROXY_|HTTP_|EXEC_PATH))/;

export function gitAt(repository: string, closing: AbortSignal): Git {
  return async (args, { input, limitMs = LIMIT_MS, ...settings } = {}) => {
    const [command = ''] = args;
    const stopping = new AbortController();
    const stop = (why: string): void => stopping.abort(new GitStopped(`git ${command} was stopped: ${why}`));
    const onClose = (): void => stop('the source is closed');
    if (closing.aborted) onClose();
    stopping.signal.throwIfAborted();

    const git = spawn('git', args, { env: environment(repository, settings), windowsHide: true });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let bytes = 0;
    git.on('error', (error) => stderr.push(Buffer.from(error.message)));
    git.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    git.stdout.on('data', (chunk: Buffer) => {
      stdout.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) stop('the repository is too large');
    });
    // If git ends before it has read its input, its exit code tells.
    git.stdin.on('error', () => undefined).end(input);

    stopping.signal.addEventListener('abort', () => endProcessTree(git));
    const timer = setTimeout(stop, limitMs, `it took more than ${limitMs / 1000} s`);
    closing.addEventListener('abort', onClose);
    const exitCode = await new Promise((resolve) => git.on('close', resolve));
    clearTimeout(timer);
    closing.removeEventListener('abort', onClose);

    stopping.signal.throwIfAborted();
    if (exitCode !== 0) throw new GitFailure(explain(command, stderr));
    return Buffer.concat(stdout);
  };
}

function environment(repository: string, { config = [], env }: Partial<Settings>): NodeJS.ProcessEnv {
  const result = Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name)));
  let count = Number(result.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of [...CONFIG, ...config]) {
    result[`GIT_CONFIG_KEY_${count}`] = key;
    result[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...result, ...ENV, ...env, GIT_CONFIG_COUNT: String(count), GIT_DIR: repository };
}

function explain(command: string, stderr: Buffer[]): string {
  const said = redact(Buffer.concat(stderr).toString());
  if (said.includes('spawn git ENOENT')) return 'git is not installed';
  if (/could not read (Username|Password)|Authentication failed/.test(said)) {
    return 'the server wants credentials, or refused those given. Check MESHOPS_GIT_TOKEN and --git-username.';
  }
  if (/returned error: 30\d/.test(said)) {
    return 'the server redirects, and a token does not follow. Give the final URL, which often ends in .git.';
  }
  const lines = said.split(/[\r\n]+/).map((line) => line.replace(/^(fatal|error): |\p{Cc}/gu, '').trim());
  const telling = lines.filter(
    (line) => /\w/.test(line) && !/^(Please make sure|and the repository exists)/.test(line),
  );
  return telling.join('; ').slice(-1000) || `git ${command} failed`;
}
