import { subscribe } from 'node:diagnostics_channel';
import type { Command } from 'commander';
import type { Saving } from '../support/footprint.ts';
import { messageOf } from '../support/redact.ts';
import { program } from './program.ts';

// A reader such as `head` may go away before the output ends. That must not cut an apply short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

// Node 20 calls the curve that age uses experimental, in the middle of the logs.
process.removeAllListeners('warning').on('warning', ({ name, message }) => {
  if (name !== 'ExperimentalWarning') process.stderr.write(`${name}: ${message}\n`);
});

// Later versions of Node have it. Without it, pg spends 40 ms on loading `fetch` to find out where it runs.
if (!('navigator' in globalThis)) Object.assign(globalThis, { navigator: { userAgent: 'Node.js/20' } });

const COMMANDS_THAT_MOVE_ROWS = ['worker', 'run', 'verify', 'preview', 'test', 'dev'];

const SHORT_COMMANDS = ['run', 'verify', 'preview'];
const SHORT_RUN_MS = 500;

/** A changed flag has Node compile its own modules afresh, so each is set as late as it can be. */
async function saveMemory(savings: Saving[]): Promise<void> {
  if (savings.length) (await import('../support/footprint.ts')).saveMemoryOn(...savings);
}

function savingsFor(command: Command): Saving[] {
  if (command.name() === 'controller') return ['oldGarbage', 'youngGarbage', 'freePages'];
  const comparesRows = command.name() === 'plan' && command.getOptionValue('base') !== undefined;
  return comparesRows || COMMANDS_THAT_MOVE_ROWS.includes(command.name())
    ? ['oldGarbageOfRows', 'collectorThreads']
    : [];
}

// Before a command's code is loaded, which would already grow the heap.
program.hook('preAction', async (_program, command) => {
  const save = (): Promise<void> => saveMemory(savingsFor(command));
  if (SHORT_COMMANDS.includes(command.name())) setTimeout(() => void save(), SHORT_RUN_MS).unref();
  else await save();
});

// undici makes its parser once it has connected.
subscribe('undici:client:beforeConnect', () => void saveMemory(['httpParser']));

program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
});
