import pLimit from 'p-limit';
import { Agent, request, type Dispatcher } from 'undici';
import { z } from 'zod';
import { formatPath } from '../support/flaw.ts';
import { saveMemoryOn } from '../support/footprint.ts';
import { messageOf, redact } from '../support/redact.ts';
import { RequestError } from './errors.ts';

const MAX_IN_FLIGHT = 16;
const MAX_REPLY_BYTES = 500 * 2 ** 20;
const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_RETRY_AFTER_MS = 3_600_000;
const MAX_QUOTED_LENGTH = 300;

export interface Call {
  method: Dispatcher.HttpMethod;
  url: string;
  body?: unknown;
  headers?: Record<string, string>;
  timeoutMs?: number;
}

export interface Reply {
  status: number;
  text: string;
  headers?: Dispatcher.ResponseData['headers'];
}

export interface RawReply extends Reply {
  bytes: Uint8Array;
}

/** Told of each request once it has ended. `status` is 0 when there was no reply. */
export type RequestObserver = (method: string, status: number, seconds: number) => void;

/** The connections to the services of one mesh, with their own limit on requests in flight. */
export class Http {
  readonly #agent = new Agent({ maxResponseSize: MAX_REPLY_BYTES });
  readonly #limit = pLimit(MAX_IN_FLIGHT);
  readonly #observe: RequestObserver | undefined;
  readonly #quietUntil = new Map<string, number>();

  constructor(observe?: RequestObserver) {
    saveMemoryOn('httpParser');
    this.#observe = observe;
  }

  /** Resolves for any status. After a `Retry-After`, calls to that server fail unsent until the time is up. */
  send(call: Call): Promise<RawReply> {
    return this.#limit(async () => {
      const { origin } = new URL(call.url);
      const retryAt = this.#quietUntil.get(origin) ?? 0;
      if (retryAt > Date.now()) {
        const message = `${origin} asked for no requests until ${new Date(retryAt).toISOString()}`;
        throw new RequestError(message, { status: 429, retryAt });
      }
      const started = performance.now();
      let reply: RawReply | undefined;
      try {
        reply = await this.#exchange(call);
        if (reply.status >= 400) this.#quietUntil.set(origin, retryAtOf(reply) ?? 0);
        return reply;
      } catch (error) {
        // A refused connection to a name with several addresses is an AggregateError with no message.
        throw new RequestError(`no answer from ${origin}: ${messageOf(firstCause(error))}`);
      } finally {
        this.#observe?.(call.method, reply?.status ?? 0, (performance.now() - started) / 1000);
      }
    });
  }

  async json<T>(call: Call, schema: z.ZodType<T>): Promise<T> {
    return decode(await this.send(call), schema, `${call.method} ${call.url}`);
  }

  /** Ends the requests in flight, and fails all later ones. */
  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #exchange({ method, url, body, headers, timeoutMs = DEFAULT_TIMEOUT_MS }: Call): Promise<RawReply> {
    const response = await request(url, {
      method,
      dispatcher: this.#agent,
      headers: { ...(body !== undefined && { 'content-type': 'application/json' }), ...headers },
      body: body === undefined ? null : JSON.stringify(body),
      headersTimeout: timeoutMs,
      bodyTimeout: timeoutMs,
    });
    const bytes = await response.body.bytes();
    return {
      status: response.statusCode,
      headers: response.headers,
      bytes,
      get text() {
        return new TextDecoder().decode(bytes);
      },
    };
  }
}

/** The body of a successful reply, in the shape of `schema`. `what` names the request in errors. */
export function decode<T>(reply: Reply, schema: z.ZodType<T>, what: string): T {
  const body = parseJson(reply.text);
  if (reply.status >= 300) {
    const said = z.object({ Error: z.string() }).safeParse(body).data?.Error ?? reply.text;
    const quoted = redact(said).replace(/\s+/g, ' ').slice(0, MAX_QUOTED_LENGTH);
    const details = { status: reply.status, retryAt: retryAtOf(reply) };
    throw new RequestError(`${what} answered HTTP ${reply.status}${quoted && `: ${quoted}`}`, details);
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

function firstCause(error: unknown): unknown {
  return error instanceof AggregateError ? error.errors[0] : error;
}
