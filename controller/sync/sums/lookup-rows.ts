import { deflateSync, inflateSync } from 'node:zlib';
import type { Source, SourceRow } from '../../connectors/source.ts';
import { digest } from '../../support/digest.ts';
import type { SyncRun } from '../run.ts';
import type { Lookup } from '../spec/schema.ts';
import { rowFrom, textsOf } from './row-text.ts';

const MOST_KEPT_BYTES = 2 ** 24;

/** The rows of a lookup's table. The worker keeps them, and reads them again only when their sum has changed. */
export async function* lookupPages(
  { context: { sums: cache }, options, name: mapping }: SyncRun,
  lookup: Lookup,
  table: Source,
  wanted: ReadonlySet<string>,
): AsyncGenerator<SourceRow[]> {
  const rows = cache && !options.show && table.summable?.open({ wanted, salt: cache.salt, inOrder: true });
  if (!rows) {
    yield* table.pages(wanted);
    return;
  }

  const name = digest([mapping, lookup], 32);
  const plan = digest(table.headings, 32);
  const kept = options.full ? undefined : cache.get(name, plan);
  if (kept && 'pages' in kept && (await rows.sums([]))[0] === kept.sum) {
    for (const page of kept.pages)
      yield String(inflateSync(page))
        .split('\n')
        .map((line) => rowFrom(line));
    return;
  }

  const pages: Buffer[] = [];
  let bytes = 0;
  let sum = 0n;
  for await (const page of rows.pages()) {
    if (bytes <= MOST_KEPT_BYTES) {
      const packed = deflateSync(page.map(({ read }) => textsOf(read).contents).join('\n'), { level: 1 });
      // A copy, as the result may be a part of a larger buffer.
      pages.push(Buffer.from(packed));
      bytes += packed.length;
    }
    for (const { hash } of page) sum += hash;
    yield page.map(({ read }) => read);
  }
  if (bytes <= MOST_KEPT_BYTES) cache.set(name, { plan, sum, pages });
}
