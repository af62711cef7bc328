import { spawnSync } from 'node:child_process';
import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import type { Located } from '../locate.ts';
import type { Reply } from './messages.ts';

const MOST_CAUSES = 4;

/** What a module threw, with its causes, and the line of the module's own where it did. */
export function failureOf(error: unknown, located: Located): Reply {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const frames = stack
    .split('\n')
    .filter((line) => /^\s+at /.test(line) && !line.includes(import.meta.url) && !/[ (]node:/.test(line));
  const place = placeIn(frames, located) ?? (error instanceof SyntaxError ? syntaxPlace(located) : undefined);
  return { error: causesOf(error).join(': '), place, frames };
}

/** `fetch` says only that it failed, and leaves the reason to its cause. */
function causesOf(error: unknown, most = MOST_CAUSES): string[] {
  if (typeof error === 'string') return [error];
  // Text that is cut short could end in half a secret, which would not be hidden.
  if (!(error instanceof Error)) return [inspect(error, { breakLength: Infinity, maxStringLength: null })];
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  return [error.message || error.name, ...(cause === undefined || !most ? [] : causesOf(cause, most - 1))];
}

function placeIn(lines: readonly string[], { root }: Located): string | undefined {
  const prefixes = [`${pathToFileURL(root).href}/`, root + sep];
  const places = lines.flatMap((line) =>
    prefixes.flatMap((prefix) => /^[^:]+:\d+/.exec(line.split(prefix)[1] ?? '') ?? []),
  );
  // A line of the user's own says more than one of a library.
  return places.find((place) => !place.includes('node_modules')) ?? places[0];
}

/** The error of an import does not say where the syntax is wrong. */
function syntaxPlace(located: Located): string | undefined {
  const { stderr } = spawnSync(process.execPath, ['--check', located.entry], { encoding: 'utf8' });
  return placeIn(stderr.split('\n'), located);
}
