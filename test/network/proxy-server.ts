import { once } from 'node:events';
import { createServer, request as forward, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import { connect, type AddressInfo, type Server, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('error', () => undefined)));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

function join(socket: Socket, port: string, opening = '') {
  const onward = connect(Number(port), '127.0.0.1').on('error', () => socket.destroy());
  socket.on('error', () => undefined).on('close', () => onward.destroy());
  onward.write(opening);
  socket.pipe(onward).pipe(socket);
}

function relay(request: IncomingMessage, response: ServerResponse, { port, pathname, search, host }: URL) {
  const options = { host: '127.0.0.1', port, path: pathname + search, method: request.method };
  const onward = forward({ ...options, headers: { ...request.headers, host } }, (reply) =>
    reply.pipe(response.writeHead(Number(reply.statusCode), reply.headers)),
  );
  request.pipe(onward).on('error', () => response.destroy());
}

const httpServer = (tls?: ServerOptions) => (tls ? createTlsServer(tls) : createServer());

/** A loopback URL under a name that only the proxy knows, so that a request which went around it cannot succeed. */
export const behindProxy = (url: string) => url.replace('127.0.0.1', 'service.test');

/** A forward proxy to which every name means loopback. `login` is `user:password`. */
export async function proxyServer({ login, tls }: { login?: string; tls?: ServerOptions } = {}) {
  const seen: string[] = [];
  const admits = ({ headers }: IncomingMessage) => !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;

  const server = httpServer(tls).on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (!admits(request)) return void response.writeHead(407).end();
    seen.push(`${String(request.method)} ${String(request.url)}`);
    relay(request, response, new URL(String(request.url)));
  });
  server.on('connect', (request: IncomingMessage, socket: Socket) => {
    if (!admits(request)) return void socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    seen.push(`CONNECT ${String(request.url)}`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    join(socket, String(request.url?.split(':').at(-1)));
  });
  return { seen, url: `${tls ? 'https' : 'http'}://localhost:${await listen(server)}` };
}

/** A reverse proxy in front of a sandbox, which by itself speaks no TLS and has only loopback names. Gives its URL. */
export async function gateway(url: string, tls?: ServerOptions) {
  const { host, port } = new URL(url);
  const server = httpServer(tls)
    .on('request', (request: IncomingMessage, response: ServerResponse) =>
      relay(request, response, new URL(String(request.url), url)),
    )
    .on('upgrade', ({ headers }: IncomingMessage, socket: Socket) => {
      const lines = Object.entries({ ...headers, host }).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      join(socket, port, `GET / HTTP/1.1\r\n${lines.join('')}\r\n`);
    });
  return `${tls ? 'https' : 'http'}://127.0.0.1:${await listen(server)}`;
}
