import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node';
import { z } from 'zod';
import { RequestError } from '../mesh/errors.ts';
import { expectShape, parseJson } from '../mesh/http.ts';
import { messageOf } from '../support/redact.ts';

const TIMEOUT_MS = 30_000;

export interface ApiCall {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH';
  path: string;
  /** For a PATCH, a JSON merge patch. */
  body?: unknown;
  signal: AbortSignal;
  /** For the whole exchange. */
  timeoutMs?: number;
}

/** One namespace of a cluster. Calls reject with a `RequestError`. */
export interface Api {
  namespace: string;
  json<T>(call: ApiCall, schema: z.ZodType<T>): Promise<T>;
  /** The values of a reply that has one on each line, as a watch does. `opened` is called once the server agrees. */
  stream(call: ApiCall, opened: () => void): AsyncIterable<unknown>;
}

/**
 * Finds the cluster as kubectl does: KUBECONFIG, then ~/.kube/config, then the pod's ServiceAccount. The library
 * supplies only the credentials, because its watch can neither time out nor be cut off before the server answers.
 */
export function connectCluster(namespace?: string, config = defaultConfig()): Api {
  const cluster = config.getCurrentCluster();
  if (!cluster) throw new Error('the kubeconfig has no current context');
  const { server, proxyUrl } = cluster;

  async function open({ method, path, body }: ApiCall, signal: AbortSignal): Promise<IncomingMessage> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const options: RequestOptions = { method, signal, headers: { 'content-type': type, 'user-agent': 'meshops' } };
    await config.applyToHTTPSOptions(options);
    // The library makes an agent for each call. Node's own keeps connections open.
    if (!proxyUrl) delete options.agent;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const send = server.startsWith('https:') ? secureRequest : plainRequest;
      send(server + path, options, resolve)
        .on('error', reject)
        .end(JSON.stringify(body));
    });
    const { statusCode: status = 0 } = response;
    if (status < 300) return response;
    const said = z.object({ message: z.string() }).safeParse(parseJson(await text(response))).data?.message;
    throw new RequestError(`${labelOf(method, path)} answered HTTP ${status}${said ? `: ${said}` : ''}`, { status });
  }

  const explained = (error: unknown): Error =>
    error instanceof RequestError ? error : new RequestError(`no answer from ${server}: ${messageOf(error)}`);

  return {
    namespace: namespace ?? config.getContextObject(config.currentContext)?.namespace ?? 'default',
    async json(call, schema) {
      const limit = limited(call);
      try {
        const body = parseJson(await text(await open(call, limit.signal)));
        return expectShape(body, schema, labelOf(call.method, call.path));
      } catch (error) {
        throw explained(error);
      } finally {
        limit.release();
      }
    },
    async *stream(call, opened) {
      const limit = limited(call);
      try {
        const input = await open(call, limit.signal);
        opened();
        for await (const line of createInterface({ input, signal: limit.signal })) yield parseJson(line);
      } catch (error) {
        throw explained(error);
      } finally {
        limit.release();
      }
    },
  };
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof RequestError && error.status === status;
}

/** On Node 20, `AbortSignal.any` leaks from a long-lived signal, and lets a timeout be collected before it fires. */
function limited({ signal, timeoutMs = TIMEOUT_MS }: ApiCall): { signal: AbortSignal; release: () => void } {
  const own = new AbortController();
  const abort = (): void => own.abort();
  const timer = setTimeout(abort, timeoutMs);
  if (signal.aborted) abort();
  signal.addEventListener('abort', abort);
  return {
    signal: own.signal,
    release() {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      abort();
    },
  };
}

function labelOf(method: string, path: string): string {
  return `${method} ${path.replace(/\?.*/, '')}`;
}

function defaultConfig(): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromDefault();
  } catch (error) {
    // After its first line, a YAML error quotes the file, tokens and all.
    throw new Error(`the kubeconfig cannot be read: ${messageOf(error).replace(/\n.*/s, '')}`, { cause: error });
  }
  // With nothing to load, the library makes up this context for localhost:8080.
  if (config.currentContext === 'loaded-context') throw new Error('no cluster: set KUBECONFIG, or run in a pod');
  return config;
}
