import { spawn, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { conceal, redact } from '../../support/redact.ts';
import { OUT_OF_MEMORY, type Reply, type Request, type Start } from './host/messages.ts';
import { forEachLine } from './output.ts';
import type { ModuleSpec } from './spec.ts';

const USUAL_TIMEOUT_SECONDS = 600;
const USUAL_MEMORY_MB = 512;
/** Of the memory, so that garbage is collected before the limit is reached. */
const HEAP_SHARE = 0.7;
const LONGEST_MESSAGE = 2000;
/** A process that has left the module's group can hold its output open. */
const LAST_OUTPUT_MS = 1000;
/** All that a module gets of the environment. */
const PASSED_ON =
  /^(PATH|HOME|TMPDIR|TEMP|SystemRoot|TZ|LANG|LC_\w+|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|NODE_USE_ENV_PROXY|(HTTPS?|NO)_PROXY)$/i;

/** A limit on one call, where that is less than what is left of the module's time. */
export interface Patience {
  ms: number;
  otherwise: string;
}

function environment(): NodeJS.ProcessEnv {
  const passed = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  // A proxy's address can hold a password.
  for (const [name, value = ''] of passed) if (/proxy/i.test(name)) conceal(/:(?!\/\/)(.*)@/.exec(value)?.[1] ?? '');
  return Object.fromEntries(passed);
}

/** The process of one module, in a group of its own so that what the module starts ends with it. */
export class ModuleProcess {
  readonly #child: ChildProcess;
  readonly #print: (line: string) => void;
  readonly #signal: AbortSignal;
  readonly #timeoutSeconds: number;
  readonly #gone: Promise<void>;
  /** Only the time that the run waits for the module counts. */
  #spentMs = 0;
  #waiting: { resolve: (result: unknown) => void; reject: (error: Error) => void } | undefined;
  #failure: Error | undefined;
  #isKilled = false;

  constructor(spec: ModuleSpec, start: Start, signal: AbortSignal, print: (line: string) => void) {
    const { timeoutSeconds = USUAL_TIMEOUT_SECONDS, maxMemoryMb = USUAL_MEMORY_MB } = spec;
    this.#timeoutSeconds = timeoutSeconds;
    this.#print = print;
    this.#signal = signal;
    const host = createRequire(import.meta.url).resolve('#module-host');
    const heap = `--max-old-space-size=${Math.round(maxMemoryMb * HEAP_SHARE)}`;
    const child = spawn(process.execPath, [heap, host, String(process.pid), String(maxMemoryMb)], {
      cwd: start.root,
      env: environment(),
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
      serialization: 'advanced',
      detached: true,
    });
    this.#child = child;

    const tooLarge = new Error(
      `it needs more than ${maxMemoryMb} MB of memory. Yield rows as they come, or raise maxMemoryMb`,
    );
    for (const stream of [child.stdout, child.stderr].filter((one) => one !== null))
      forEachLine(stream, (line) => {
        if (line === OUT_OF_MEMORY || /^FATAL ERROR: .* out of memory/.test(line)) this.#fail(tooLarge);
        else print(line);
      });
    child.on('message', (reply: Reply) => this.#receive(reply));
    child.on('error', (error) => this.#fail(error));
    signal.addEventListener('abort', this.#onAbort);
    this.#gone = this.#whenGone();
    this.#send(start);
  }

  async ask(request: Request, patience?: Patience): Promise<unknown> {
    this.#signal.throwIfAborted();
    if (this.#failure) throw this.#failure;
    const started = performance.now();
    const overdue = `it did not finish within ${this.#timeoutSeconds} s. If it needs longer, raise timeoutSeconds`;
    const { ms, otherwise } = patience ?? { ms: this.#timeoutSeconds * 1000 - this.#spentMs, otherwise: overdue };
    const timer = setTimeout(() => this.#fail(new Error(otherwise)), ms);
    try {
      return await new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject };
        if (ms > 0) this.#send(request);
      });
    } finally {
      clearTimeout(timer);
      this.#spentMs += performance.now() - started;
    }
  }

  async end(): Promise<void> {
    this.#fail(new Error('its run has ended'));
    await this.#gone;
  }

  /** One that cannot be sent is to a process that has ended, which is reported with the cause. */
  #send(message: Request | Start): void {
    if (this.#child.connected) this.#child.send(message, () => undefined);
  }

  #receive(reply: Reply): void {
    if ('result' in reply) {
      this.#waiting?.resolve(reply.result);
      return;
    }
    const { error, place, frames, isFatal } = reply;
    for (const frame of frames) this.#print(frame);
    const message =
      redact(error)
        .replace(/\s*\n\s*/g, ' ')
        .slice(0, LONGEST_MESSAGE) + (place ? ` (at ${place})` : '');
    if (isFatal) this.#fail(new Error(`nothing caught its error: ${message}`));
    else this.#waiting?.reject(new Error(message));
  }

  readonly #onAbort = (): void => this.#fail(this.#signal.reason as Error);

  /** The first failure is the answer to this call, and to each later one. */
  #fail(error: Error): void {
    this.#failure ??= error;
    this.#waiting?.reject(this.#failure);
    this.#kill();
  }

  /** Only once, as the id is free for another process afterwards. */
  #kill(): void {
    const { pid } = this.#child;
    if (this.#isKilled || pid === undefined) return;
    this.#isKilled = true;
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // The group is empty, or the system has no groups.
      this.#child.kill('SIGKILL');
    }
  }

  async #whenGone(): Promise<void> {
    const child = this.#child;
    const closed = new Promise((resolve) => child.once('close', resolve));
    await Promise.race([closed, new Promise((resolve) => child.once('exit', resolve))]);
    this.#kill();
    await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    child.stdout?.destroy();
    child.stderr?.destroy();
    this.#signal.removeEventListener('abort', this.#onAbort);
    const how = child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${String(child.exitCode)}`;
    this.#fail(new Error(`its process ${how} before it was done`));
  }
}
