import { Gauge } from 'prom-client';
import type { Emit } from '../../daemon/events.ts';
import { createBoard } from '../../server/board.ts';
import { commitStatusChannel } from '../../server/commit-status-channel.ts';
import { courier, type Channel } from '../../server/notice-queue.ts';
import { apiFinder, type FindApi, type Forge } from '../../server/forge-api.ts';
import { logging } from '../../server/log.ts';
import { createMetrics } from '../../server/metrics.ts';
import { serve } from '../../server/server.ts';
import { webhookChannel } from '../../server/webhook-channel.ts';
import { messageOf } from '../../support/redact.ts';
import { openReplica, type LeaseOptions } from '../../kubernetes/leader-election.ts';
import { openShift, type ShiftOptions } from '../../daemon/leader-term.ts';
import { createLog, secretFromEnv } from '../service.ts';
import { stopSignal } from '../terminal.ts';

interface Options extends ShiftOptions, LeaseOptions {
  listen: { host: string; port: number };
  logLevel: string;
  notifyFormat: 'json' | 'slack';
  commitStatus?: Forge;
  commitStatusApi?: string;
}

export default async function controller(options: Options): Promise<number> {
  if (options.namespace !== undefined && !options.kubernetes && options.lease === undefined)
    throw new Error('--namespace goes with --kubernetes or --lease');
  const stopped = stopSignal();
  const log = createLog(options.logLevel);
  const couriers = channelsOf(options).map((channel) =>
    courier(channel, (error) => log.warn({ reason: messageOf(error) }, 'a notice was not delivered')),
  );
  const { registry, observe } = createMetrics();
  const board = createBoard();
  const listeners = [observe, board.observe, logging(log), ...couriers.map((one) => one.observe)];
  const emit: Emit = (event) => listeners.forEach((listener) => listener(event));

  const running = await openReplica(options, () => openShift(options, emit, log), log);
  new Gauge({
    name: 'meshops_leader',
    help: '1 on the replica that enforces, and 0 on a standby.',
    registers: [registry],
    collect() {
      this.set(Number(running.leads()));
    },
  });
  const server = await serve({
    ...options.listen,
    registry,
    board,
    pageToken: secretFromEnv('MESHOPS_PAGE_TOKEN'),
    status: () => running.status(),
    wake: () => running.wake(),
    webhookSecret: secretFromEnv('MESHOPS_WEBHOOK_SECRET'),
  });
  log.info({ source: running.sourceName, url: server.url }, 'controller started');
  running.start();

  log.info({ signal: await stopped }, 'stopping');
  server.close();
  await running.stop();
  await Promise.all(couriers.map(({ close }) => close()));
  log.info('stopped');
  return 0;
}

function channelsOf({ notifyFormat, commitStatus: forge, commitStatusApi, git, ref }: Options): Channel[] {
  const url = secretFromEnv('MESHOPS_NOTIFY_URL');
  const channels = url ? [webhookChannel(httpUrl(url, 'MESHOPS_NOTIFY_URL'), notifyFormat)] : [];
  if (!forge) return channels;
  const token = secretFromEnv('MESHOPS_STATUS_TOKEN');
  if (!git || !token) throw new Error('--commit-status needs --git, and a token in MESHOPS_STATUS_TOKEN');
  const api = commitStatusApi && httpUrl(commitStatusApi, '--commit-status-api').replace(/\/+$/, '');
  const findApi: FindApi = api ? () => Promise.resolve(api) : apiFinder(forge, git);
  return [...channels, commitStatusChannel({ forge, findApi, token, ref })];
}

function httpUrl(text: string, name: string): string {
  if (!/^https?:$/.test(URL.parse(text)?.protocol ?? '')) throw new Error(`${name} is not an http(s) URL`);
  return text;
}
