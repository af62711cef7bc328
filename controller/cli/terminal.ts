import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import { redact } from '../support/redact.ts';
import type { OutputOptions } from './options.ts';

type Style = Parameters<typeof styleText>[0];

const { FORCE_COLOR } = process.env;
const coloured = FORCE_COLOR === undefined ? process.stdout.isTTY && process.stdout.hasColors() : FORCE_COLOR !== '0';

/** Text from a manifest or a mesh, made safe for a terminal, and styled if one is there to see it. */
export function paint(style: Style | undefined, text: string): string {
  const plain = text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, '\uFFFD');
  return coloured && style ? styleText(style, plain, { validateStream: false }) : plain;
}

export function print(...lines: readonly string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

export function printResult({ output }: OutputOptions, result: unknown, asText: () => readonly string[]): void {
  print(output === 'json' ? JSON.stringify(result, null, 2) : asText().join('\n'));
}

export function warn(text: string): void {
  process.stderr.write(`${redact(text)}\n`);
}

export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export async function askForBind(name: string): Promise<string> {
  if (!process.stdin.isTTY) throw new Error(`the bind variable :${name} has no value. Give --bind ${name}=VALUE`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return terminal.question(`Value for :${name}: `).finally(() => terminal.close());
}

/** Resolves at the first SIGINT or SIGTERM. A second one ends the process at once. */
export function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      process.off('SIGINT', stop).off('SIGTERM', stop);
      resolve(signal);
    };
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
}
