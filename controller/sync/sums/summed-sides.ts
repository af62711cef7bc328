import type { SourceRow } from '../../connectors/source.ts';
import type { Hashed, Part, SummedRows } from '../../connectors/summing.ts';
import type { TargetRow } from '../../connectors/target.ts';
import { dependsOnOtherRows } from '../../rows/transformers/index.ts';
import { BadValue } from '../../rows/value.ts';
import { digest } from '../../support/digest.ts';
import { compareIndexed, type Pages } from '../compare-indexed.ts';
import type { Changeset } from '../compare.ts';
import type { Sides } from '../describe.ts';
import { columnsRead } from '../field-values.ts';
import type { SchemaMap } from '../map.ts';
import { targetColumnsRead } from '../read.ts';
import type { SyncRun } from '../run.ts';
import { rangeKeyOf, type RangeKey } from './range-key.ts';
import { spooledRows } from './spooled-rows.ts';
import { Tally } from './tally.ts';

/** Both sides of a run, each with sums of its own. */
export interface SummedSides {
  /** Changes with all but the rows that bears on a comparison. */
  plan: string;
  key: RangeKey;
  source: SummedRows<SourceRow>;
  target: SummedRows<TargetRow>;
  /** Compares the rows of one part as if there were no others, and counts them in the report of this run. */
  compare(run: SyncRun, part: Part): Promise<{ changeset: Changeset; tally: Tally }>;
}

export function summedSides(opener: SyncRun, sides: Sides, map: SchemaMap, salt: string): SummedSides {
  const { spec } = opener;
  const { asText, strict } = sides;
  const key = rangeKeyOf(opener, sides, map);
  const ofSource = {
    wanted: columnsRead(opener, sides.fields, sides.source),
    asText,
    strict,
    salt,
    column: key.columns?.source,
    inOrder: dependsOnOtherRows(spec.sourceTransformers),
  };
  const ofTarget = {
    wanted: targetColumnsRead(opener, sides),
    salt,
    column: key.columns?.target,
    inOrder: dependsOnOtherRows(spec.destinationTransformers),
  };
  const source =
    sides.source.summable?.open(ofSource) ??
    spooledRows(opener, () => sides.source.pages(ofSource.wanted, { asText, strict }), ofSource, key, key.ofSource);
  const target =
    sides.target.summable?.open(ofTarget) ??
    spooledRows(opener, () => sides.target.pages(ofTarget.wanted), ofTarget, key, key.ofTarget);

  async function compare(run: SyncRun, part: Part): Promise<{ changeset: Changeset; tally: Tally }> {
    const tally = new Tally(key, run.spool());
    const isNothing = 'edges' in part && !part.beginsInside && !part.edges.length;
    async function* pagesOf<R>(
      side: SummedRows<R>,
      record: (page: Hashed<R>[]) => void,
      onTotal?: (rows: number) => void,
    ): AsyncGenerator<R[]> {
      if (isNothing) return;
      for await (const page of side.pages(part, onTotal)) {
        record(page);
        yield page.map(({ read }) => read);
      }
    }

    run.watcher = tally;
    const pages: Pages = {
      source: (_wanted, options) => pagesOf(source, (page) => tally.addSource(page), options?.onTotal),
      target: pagesOf(target, (page) => tally.addTarget(page)),
    };
    const changeset = await compareIndexed(run, sides, map, pages).finally(() => (run.watcher = undefined));
    return { changeset, tally };
  }

  return { plan: planOf(opener, sides, map), key, source, target, compare };
}

function planOf({ spec, options, revision }: SyncRun, sides: Sides, { foldsKeys }: SchemaMap): string {
  const { source, target, described, fields } = sides;
  const columns = described.hasTypes ? described.design.shape.existing?.columns : target.names;
  // The fields hold the digests of their lookups.
  const ofSource = [source.headings, source.maskFingerprint, numberReadingOf(source)];
  return digest([revision, spec, options.binds ?? {}, ofSource, fields, columns, foldsKeys], 32);
}

/** What a file's separators mean can depend on its other lines. */
function numberReadingOf({ readNumber }: Sides['source']): (string | undefined)[] {
  return ['1.234', '1,234'].map((text) => {
    try {
      return readNumber?.(text);
    } catch (error) {
      if (error instanceof BadValue) return undefined;
      throw error;
    }
  });
}
