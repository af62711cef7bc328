#!/usr/bin/env node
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

function savingsFor(command: Command): Saving[] {
  if (command.name() === 'controller') return ['httpParser', 'oldGarbage', 'youngGarbage', 'freePages'];
  const comparesRows = command.name() === 'plan' && command.getOptionValue('base') !== undefined;
  if (comparesRows || COMMANDS_THAT_MOVE_ROWS.includes(command.name())) return ['httpParser', 'oldGarbageOfRows'];
  return ['httpParser'];
}

// Before a command's code is loaded, which would already grow the heap.
program.hook('preAction', async (_program, command) => {
  const { saveMemoryOn } = await import('../support/footprint.ts');
  const save = (): void => saveMemoryOn(...savingsFor(command));
  // A changed flag has Node compile its own modules afresh, which is a good part of a short run.
  if (SHORT_COMMANDS.includes(command.name())) setTimeout(save, SHORT_RUN_MS).unref();
  else save();
});

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
