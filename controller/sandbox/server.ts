import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import type { Context, Hono } from 'hono';
import { z } from 'zod';
import { messageOf, parseJson } from './values.ts';

export interface SandboxRequest {
  method: string;
  /** Without the query string. */
  path: string;
  /** Parsed JSON; undefined when there is none. */
  body: unknown;
}

export type Intercept = (request: SandboxRequest, serve: () => Promise<Response>) => Promise<Response>;

export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const text = await c.req.text();
  return schema.parse(text === '' ? {} : JSON.parse(text));
}

/** Any web page can send requests to loopback, directly or by pointing a name of its own at it. */
export function isForeign({ headers }: Pick<IncomingMessage, 'headers'>): boolean {
  const { host = '', origin = `http://${host}`, 'sec-fetch-site': site = 'none' } = headers;
  const loopback = /^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host);
  return !loopback || origin !== `http://${host}` || (site !== 'none' && site !== 'same-origin');
}

export async function listen(app: Hono, port: number, intercept: Intercept): Promise<{ server: Server; url: string }> {
  app.notFound((c) => c.json({ code: 'ResourceNotFound', message: `${c.req.path} does not exist` }, 404));
  app.onError((error, c) => {
    if (error instanceof SyntaxError)
      return c.json({ code: 'InvalidContent', message: `Invalid JSON: ${error.message}` }, 400);
    return c.json({ Error: messageOf(error) }, error instanceof z.ZodError ? 400 : 500);
  });

  const listener = getRequestListener(
    async (request, { incoming, outgoing }) => {
      if (isForeign(incoming)) return Response.json({ Error: 'The sandbox refuses other sites.' }, { status: 403 });
      const { url, method, headers } = request;
      const text = await request.text();
      const serve = async (): Promise<Response> => app.fetch(new Request(url, { method, headers, body: text || null }));
      return intercept({ method, path: new URL(url).pathname, body: parseJson(text) }, serve).catch(() => {
        outgoing.destroy();
        return new Response();
      });
    },
    { overrideGlobalObjects: false },
  );

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => void listener(request, response));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}` };
}
