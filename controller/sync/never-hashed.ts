import { looksMasked, maskerFor } from '../connectors/driver/masking.ts';
import type { Source } from '../connectors/source.ts';
import type { Target, TargetField } from '../connectors/target.ts';
import { plainOf, textOf, type Row } from '../rows/value.ts';
import { messageOf } from '../support/redact.ts';
import type { SyncRun } from './run.ts';

const SAMPLED_VALUES = 1000;

/**
 * Whether a column's values are all in clear, even those that look like hashes, as tokens do. They are not if one is a
 * hash that the source gives. Else they are if the hash of one is, or if there are values that look like no hash.
 */
export async function isNeverHashed(
  run: SyncRun,
  source: Source,
  openTarget: () => Target,
  { source: from = '', target: name }: TargetField,
): Promise<boolean> {
  let sample: Set<string> | undefined;
  let hasOthers = false;
  for await (const text of valuesIn(openTarget(), name)) {
    if (!looksMasked('hash', text)) hasOthers = true;
    else if ((sample ??= await sampleOf(source, from)).has(text)) return false;
  }
  if (hasOthers || !sample?.size) return hasOthers;

  const hash = await maskerFor('hash', run.maskKey).catch((error: unknown) => {
    // A mirror overwrites them whatever they are.
    if (run.spec.mode === 'mirror') return undefined;
    throw new Error(`it takes the key to tell whether the target's values of ${name} are masked: ${messageOf(error)}`);
  });
  if (!hash) return false;
  for await (const text of valuesIn(openTarget(), name)) if (sample.has(hash(text))) return true;
  return false;
}

async function sampleOf(source: Source, column: string): Promise<Set<string>> {
  const sample = new Set<string>();
  for await (const text of valuesIn(source, column)) if (sample.add(text).size >= SAMPLED_VALUES) break;
  return sample;
}

async function* valuesIn(
  rows: { pages: (wanted: ReadonlySet<string>) => AsyncIterable<readonly { row: Row }[]> },
  column: string,
): AsyncGenerator<string> {
  for await (const page of rows.pages(new Set([column]))) {
    for (const { row } of page) {
      const value = plainOf(row.get(column) ?? null);
      if (value !== null) yield textOf(value);
    }
  }
}
