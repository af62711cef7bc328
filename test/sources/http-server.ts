import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Listens on loopback until the test ends, and gives the origin. */
export async function serve(listener: RequestListener, tls?: ServerOptions): Promise<string> {
  const server = (tls ? createTlsServer(tls, listener) : createServer(listener)).listen(0, '127.0.0.1');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  await once(server, 'listening');
  return `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

interface Behaviour {
  /** `user:password` */
  login?: string;
  /** Speaks the first protocol, which serves only the commits that refs point at. */
  old?: boolean;
  tls?: ServerOptions;
}

/** `git http-backend` for one repository. Requests whose URL matches `failing` get a 503. */
export async function gitServer(folder: string, { login, old, tls }: Behaviour = {}) {
  const state = { failing: undefined as RegExp | undefined, requests: [] as string[] };
  const origin = await serve((request, response) => {
    const { url = '', method, headers } = request;
    state.requests.push(url);
    if (state.failing?.test(url)) return void response.writeHead(503).end();
    if (login && headers.authorization !== `Basic ${btoa(login)}`) {
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    }
    const [path = '', query] = url.split('?');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: old ? '' : String(headers['git-protocol']),
      PATH_INFO: path.replace('/repo.git', '/.git'),
      QUERY_STRING: query,
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers['content-type'],
      HTTP_CONTENT_ENCODING: headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin).on('error', () => undefined);
    void buffer(backend.stdout).then((output) => {
      const end = output.indexOf('\r\n\r\n');
      const type = /^Content-Type: (.*)$/m.exec(output.toString('latin1', 0, end))?.[1] ?? 'text/plain';
      response.writeHead(200, { 'content-type': type }).end(output.subarray(end + 4));
    });
  }, tls);
  return Object.assign(state, { url: `${origin}/repo.git` });
}
