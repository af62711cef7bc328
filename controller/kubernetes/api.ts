import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import { z } from 'zod';
import { RequestError } from '../mesh/errors.ts';
import { expectShape, parseJson } from '../mesh/http.ts';
import { Deadline, withDeadline } from '../support/deadline.ts';
import { proxyFor } from '../support/proxy.ts';
import { messageOf } from '../support/redact.ts';

const TIMEOUT_MS = 30_000;
/** What the library calls the context that it makes from a pod's ServiceAccount. */
const POD_CONTEXT = 'inClusterContext';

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
  const { server } = cluster;
  const proxyUrl = proxyOf(cluster, config.currentContext);
  config.clusters = [{ ...cluster, proxyUrl }];

  async function open({ method, path, body }: ApiCall, signal: AbortSignal): Promise<IncomingMessage> {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { 'content-type': type, 'user-agent': 'meshops' };
    // The library's tunnel through a proxy heeds no signal. The timeout ends one that never opens.
    const options: RequestOptions = { method, signal, headers, timeout: TIMEOUT_MS };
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
      const read = async ({ signal }: Deadline): Promise<string> => text(await open(call, signal));
      try {
        const body = parseJson(await withDeadline(call.timeoutMs ?? TIMEOUT_MS, read, call.signal));
        return expectShape(body, schema, labelOf(call.method, call.path));
      } catch (error) {
        throw explained(error);
      }
    },
    async *stream(call, opened) {
      const deadline = new Deadline(call.timeoutMs ?? TIMEOUT_MS, call.signal);
      let input: IncomingMessage | undefined;
      try {
        input = await deadline.race(open(call, deadline.signal));
        opened();
        for await (const line of createInterface({ input, signal: deadline.signal })) yield parseJson(line);
      } catch (error) {
        throw explained(error);
      } finally {
        deadline.release();
        input?.destroy();
      }
    },
  };
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof RequestError && error.status === status;
}

/** A pod reaches its own API server directly, whatever proxy it was given for the world outside. */
function proxyOf({ server, proxyUrl }: Cluster, context: string): string | undefined {
  if (proxyUrl || context === POD_CONTEXT) return proxyUrl;
  return proxyFor(new URL(server))?.url.href;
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
