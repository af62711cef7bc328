import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import { DeadlinePassed, withDeadline, type Deadline } from '../support/deadline.ts';
import { formatPath } from '../support/diagnostic.ts';
import { largeBuffer } from '../support/large-buffer.ts';
import { proxyFor, through, type Proxy } from '../support/proxy.ts';
import { redact } from '../support/redact.ts';
import { noAnswer, RequestError } from './errors.ts';

const MAX_IN_FLIGHT = 16;
const MIB = 2 ** 20;
const MAX_REPLY_MIB = 500;
const DEFAULT_TIMEOUT_MS = 30_000;
/** A long reply that is making good progress is not cut off. */
const EXTRA_MS_PER_MIB = 1000;
const MAX_RETRY_AFTER_MS = 3_600_000;
const MAX_QUOTED_LENGTH = 300;

export interface Call {
  method: Dispatcher.HttpMethod;
  url: string;
  body?: unknown;
  headers?: Record<string, string>;
  /** From when it is sent to the last byte of its reply. */
  timeoutMs?: number;
}

export interface Reply {
  status: number;
  text: string;
  headers?: Dispatcher.ResponseData['headers'];
  /** The proxy that it came through, whose own refusal it may be. */
  proxy?: Proxy;
}

export interface RawReply extends Reply {
  bytes: Uint8Array;
}

/** Told of each request once it has ended. `status` is 0 when there was no reply. */
export type RequestObserver = (method: string, status: number, seconds: number) => void;

/** What is known of one origin. */
interface Server {
  proxy: Proxy | undefined;
  dispatcher: Promise<Dispatcher>;
  /** From its last `Retry-After`, in epoch milliseconds. */
  retryAt: number;
  replies: number;
  /** The last time that it let a deadline pass, and answered nothing else meanwhile. */
  silence?: RequestError;
}

/** The connections to the services of one mesh, with their own limit on requests in flight. */
export class Http {
  readonly #limit = pLimit(MAX_IN_FLIGHT);
  readonly #observe: RequestObserver | undefined;
  readonly #servers = new Map<string, Server>();
  #isClosed = false;

  constructor(observe?: RequestObserver) {
    this.#observe = observe;
  }

  /**
   * Resolves for any status. After a `Retry-After`, calls to that server fail unsent until the time is up. So do those
   * that were waiting their turn when it fell silent, or each would wait out a deadline of its own.
   */
  async send(call: Call): Promise<RawReply> {
    const { origin } = new URL(call.url);
    const server = this.#serverAt(origin);
    const earlierSilence = server.silence;
    // The server may have closed idle connections while a long plan kept the event loop from hearing of it.
    const [dispatcher] = await Promise.all([server.dispatcher, setImmediate()]);
    return this.#limit(async () => {
      const { retryAt, replies, silence } = server;
      if (silence && silence !== earlierSilence) throw silence;
      if (retryAt > Date.now()) {
        const message = `${origin} asked for no requests until ${new Date(retryAt).toISOString()}`;
        throw new RequestError(message, { status: 429, retryAt });
      }
      const started = performance.now();
      let reply: RawReply | undefined;
      try {
        reply = await withDeadline(call.timeoutMs ?? DEFAULT_TIMEOUT_MS, (deadline) =>
          exchange(call, dispatcher, server.proxy, deadline),
        );
        server.replies++;
        if (reply.status >= 400) server.retryAt = retryAtOf(reply) ?? 0;
        return reply;
      } catch (error) {
        const failure = noAnswer(origin, error, server.proxy);
        if (error instanceof DeadlinePassed && server.replies === replies) server.silence = failure;
        throw failure;
      } finally {
        this.#observe?.(call.method, reply?.status ?? 0, (performance.now() - started) / 1000);
      }
    });
  }

  async json<T>(call: Call, schema: z.ZodType<T>): Promise<T> {
    return decode(await this.send(call), schema, `${call.method} ${call.url}`);
  }

  /** Ends the requests in flight, and fails all later ones. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#servers.values()].map(async ({ dispatcher }) => (await dispatcher).destroy()));
  }

  #serverAt(origin: string): Server {
    if (this.#isClosed) throw noAnswer(origin, 'the client is closed');
    let server = this.#servers.get(origin);
    if (!server) {
      const proxy = proxyFor(new URL(origin));
      server = { proxy, dispatcher: dispatcherFor(proxy), retryAt: 0, replies: 0 };
      this.#servers.set(origin, server);
    }
    return server;
  }
}

async function dispatcherFor(proxy: Proxy | undefined): Promise<Dispatcher> {
  // Loaded here, as a command that needs no mesh would spend a fifth of its start on it.
  const { Agent, ProxyAgent } = (await import('undici')).default;
  if (!proxy) return new Agent();
  // Plain HTTP is forwarded, as curl does it: most proxies open tunnels to port 443 only.
  return new ProxyAgent({ uri: proxy.url.origin, headers: proxy.headers, proxyTunnel: false });
}

async function exchange(
  call: Call,
  dispatcher: Dispatcher,
  proxy: Proxy | undefined,
  deadline: Deadline,
): Promise<RawReply> {
  const { method, url, body, headers } = call;
  const { origin, pathname, search } = new URL(url);
  const response = await dispatcher.request({
    origin,
    path: pathname + search,
    method,
    headers: {
      ...(body !== undefined && { 'content-type': 'application/json' }),
      // The hub does not forbid caching, and some of its GETs write.
      ...(proxy && { 'cache-control': 'no-cache, no-store' }),
      ...headers,
    },
    body: body === undefined ? null : JSON.stringify(body),
    signal: deadline.signal,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  const bytes = await readBody(response.body, deadline);
  return {
    status: response.statusCode,
    headers: response.headers,
    proxy,
    bytes,
    get text() {
      return new TextDecoder().decode(bytes);
    },
  };
}

async function readBody(body: AsyncIterable<Buffer>, deadline: Deadline): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > MAX_REPLY_MIB * MIB) throw new Error(`the reply is longer than ${MAX_REPLY_MIB} MiB`);
    deadline.extend((chunk.length / MIB) * EXTRA_MS_PER_MIB);
    chunks.push(chunk);
  }
  const bytes = length < MIB ? Buffer.allocUnsafe(length) : largeBuffer(length);
  let filled = 0;
  for (const chunk of chunks) filled += chunk.copy(bytes, filled);
  return bytes;
}

/** The body of a successful reply, in the shape of `schema`. `what` names the request in errors. */
export function decode<T>(reply: Reply, schema: z.ZodType<T>, what: string): T {
  const body = parseJson(reply.text);
  if (reply.status >= 300) {
    const said = z.object({ Error: z.string() }).safeParse(body).data?.Error ?? reply.text;
    const quoted = redact(said).replace(/\s+/g, ' ').slice(0, MAX_QUOTED_LENGTH);
    const details = { status: reply.status, retryAt: retryAtOf(reply) };
    throw new RequestError(
      `${what} answered HTTP ${reply.status}${through(reply.proxy)}${quoted && `: ${quoted}`}`,
      details,
    );
  }
  return expectShape(body, schema, what);
}

export function expectShape<T>(value: unknown, schema: z.ZodType<T>, what: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const where = formatPath(parsed.error.issues[0]?.path.map(String) ?? []);
  throw new RequestError(`${what} gave a reply that meshops does not understand${where && ` (at ${where})`}`);
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function retryAtOf(reply: Reply): number | undefined {
  const value = String(reply.headers?.['retry-after']);
  const time = /^\d+$/.test(value) ? Date.now() + Number(value) * 1000 : Date.parse(value);
  return Number.isNaN(time) ? undefined : Math.min(time, Date.now() + MAX_RETRY_AFTER_MS);
}
