#!/usr/bin/env node
import { messageOf } from '../support/redact.ts';
import { program } from './program.ts';

// A reader such as `head` may go away before the output ends. That must not cut an apply short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

// Node 20 calls the curve that age uses experimental, in the middle of the logs.
process.removeAllListeners('warning').on('warning', ({ name, message }) => {
  if (name !== 'ExperimentalWarning') process.stderr.write(`${name}: ${message}\n`);
});

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${messageOf(error)}\n`);
  process.exitCode = 1;
}
