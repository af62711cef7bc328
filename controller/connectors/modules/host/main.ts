// The process in which a module runs. Its arguments are the id of its parent, and its limit of memory.
import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Calls } from './calls.ts';
import { failureOf } from './failure.ts';
import type { Reply, Request, Start } from './messages.ts';
import { startWatchdog } from './watchdog.ts';

startWatchdog(Number(process.argv[2]), Number(process.argv[3]));

// Some libraries report to a process manager when they find this function.
const send = process.send?.bind(process) as (reply: Reply) => void;
delete process.send;

// With its parent gone, the process waits for the watchdog, which also ends those that the module has started.
process.on('disconnect', () => setInterval(() => undefined, 1000));

process.once('message', ({ root, entry, options, side, dryRun }: Start) => {
  const calls = new Calls(() => import(pathToFileURL(entry).href) as Promise<object>, { options, side, dryRun });
  process.on('uncaughtException', (error) => send({ ...failureOf(error, { root, entry }), isFatal: true }));
  process.on('unhandledRejection', (error) => send({ ...failureOf(error, { root, entry }), isFatal: true }));
  process.on('message', (request: Request) => {
    answer(calls, request).catch((error: unknown) => send(failureOf(error, { root, entry })));
  });
});

async function answer(calls: Calls, { call, argument }: Request): Promise<void> {
  const result = await (call === 'settle' ? settle() : calls[call](argument as never));
  // A promise that was rejected meanwhile, and that nothing waits for, is reported first.
  await setImmediate();
  send({ result });
}

/** Resolves when nothing but the channel to the parent keeps the process alive. */
async function settle(): Promise<void> {
  process.channel?.unref();
  await once(process, 'beforeExit');
  process.channel?.ref();
}
