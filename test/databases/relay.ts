import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** What it gives is awaited before the bytes go on. */
type Hook = (bytes: Buffer) => unknown;

/** Stands between a client and its server. Set the hooks to act at a point of their exchange, and `isDown` to let nobody in. */
export async function relayTo(port: number) {
  const sockets = new Set<Socket>();
  const hooks: { onRequest?: Hook; onReply?: Hook; isDown?: boolean } = {};
  async function forward(from: Socket, to: Socket, hook: 'onRequest' | 'onReply') {
    sockets.add(from.on('error', () => undefined).on('close', () => sockets.delete(from)));
    try {
      for await (const bytes of from.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
        await hooks[hook]?.(bytes);
        await new Promise((resolve) => to.write(bytes, resolve));
      }
      to.end();
    } catch {
      to.destroy();
    }
  }
  const server = createServer({ noDelay: true }, (client) => {
    if (hooks.isDown) {
      client.resetAndDestroy();
      return;
    }
    const database = connect({ host: '127.0.0.1', port, noDelay: true });
    void forward(client, database, 'onRequest');
    void forward(database, client, 'onReply');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  /** To the database, this is a client that was killed. */
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const cutOne = (pick: number) => [...sockets][pick % sockets.size]?.destroy();
  onTestFinished(() => {
    cut();
    server.close();
  });
  return Object.assign(hooks, { config: { port: (server.address() as AddressInfo).port }, cut, cutOne });
}

/** A hook that acts once, at the first bytes that hold this text. */
export function onceAt(text: RegExp, act: () => unknown): Hook {
  let isDone = false;
  return (bytes) => {
    if (isDone || !text.test(bytes.toString('latin1'))) return undefined;
    isDone = true;
    return act();
  };
}

/** Holds up whoever calls `wait`, until it is opened. */
export function gate() {
  let arrive = (): void => undefined;
  let open = (): void => undefined;
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const opened = new Promise<void>((resolve) => (open = resolve));
  onTestFinished(open);
  return { reached, open, wait: () => (arrive(), opened) };
}
