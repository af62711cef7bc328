import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';

export interface Sent {
  method: string;
  path: string;
  body: Buffer;
  /** The requests that had been answered when this one was sent: that many of them, in the order of their answers. */
  after: number;
}

async function forward(hub: string, { method, path, body }: Sent) {
  const reply = await request(hub + path, {
    method,
    body: body.length ? body : null,
    headers: { 'content-type': 'application/json' },
  });
  return { status: reply.statusCode, bytes: await reply.body.bytes() };
}

/** Gives the requests that `work` sends to the URL that it is lent, in the order of their answers. */
export async function record(hub: string, work: (url: string) => Promise<unknown>, delayMs = 0) {
  const answered: Sent[] = [];
  const proxy = createServer((incoming, outgoing) => {
    const after = answered.length;
    void buffer(incoming).then(async (body) => {
      const sent = { method: String(incoming.method), path: String(incoming.url), body, after };
      if (delayMs) await sleep(delayMs);
      const { status, bytes } = await forward(hub, sent);
      answered.push(sent);
      outgoing.writeHead(status).end(bytes);
    });
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  await work(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`).finally(() => proxy.close());
  return answered;
}

/** The floor: the same requests, as many at once as before, with no reply looked at. */
export async function replay(hub: string, requests: readonly Sent[]) {
  const firstAnswers = [Promise.resolve<unknown>(undefined)];
  for (const sent of requests) {
    const answer = firstAnswers[sent.after]?.then(() => forward(hub, sent));
    firstAnswers.push(Promise.all([firstAnswers.at(-1), answer]).then(() => undefined));
  }
  await firstAnswers.at(-1);
}
