import { once } from 'node:events';
import { request as plainRequest, type ClientRequestArgs, type IncomingMessage } from 'node:http';
import { request as secureRequest } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { WebSocket, type ClientOptions } from 'ws';
import { withDeadline } from '../support/deadline.ts';
import { portOf, proxyFor, through, withoutBrackets, type Proxy } from '../support/proxy.ts';
import { messageOf } from '../support/redact.ts';

/** A WebSocket to an http(s) URL, by the same way as requests to it take. A proxy too has `handshakeTimeout` to answer. */
export function openWebSocket(url: string, options: ClientOptions & { handshakeTimeout: number }): WebSocket {
  const target = new URL(url);
  const proxy = proxyFor(target);
  if (!proxy) return new WebSocket(url, options);

  const closed = new AbortController();
  const createConnection = (_options: unknown, done: (error: Error | null, socket?: Socket) => void): undefined => {
    withDeadline(options.handshakeTimeout, ({ signal }) => openTunnel(proxy, target, signal), closed.signal).then(
      (tunnel) => done(null, tunnel),
      (error: unknown) => done(new Error(`no tunnel${through(proxy)}: ${messageOf(error)}`)),
    );
  };
  // ws hands this to Node's `request`, which also takes a socket by callback.
  const tunnelled = { ...options, createConnection } as ClientRequestArgs;
  return new WebSocket(url, tunnelled).once('close', () => closed.abort());
}

async function openTunnel({ url, headers }: Proxy, target: URL, signal: AbortSignal): Promise<Socket> {
  const authority = `${target.hostname}:${portOf(target)}`;
  const send = url.protocol === 'https:' ? secureRequest : plainRequest;
  const request = send(url.origin, {
    method: 'CONNECT',
    path: authority,
    headers: { ...headers, host: authority },
    // Node would otherwise hold the proxy's certificate to the name in the Host header.
    servername: serverName(url),
    agent: false,
    signal,
  });
  const [{ statusCode }, socket] = (await once(request.end(), 'connect')) as [IncomingMessage, Socket];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`it answered CONNECT ${authority} with HTTP ${String(statusCode)}`);
  }
  if (target.protocol === 'http:') return socket;
  return connectTls({ socket, host: withoutBrackets(target.hostname), servername: serverName(target) });
}

/** TLS has no way to ask for an address. */
function serverName({ hostname }: URL): string {
  return isIP(withoutBrackets(hostname)) ? '' : hostname;
}
