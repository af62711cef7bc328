import type { Source } from '../connectors/source.ts';
import type { SourceSpec } from '../connectors/specs.ts';
import { about, pathOfError, type Path } from '../support/diagnostic.ts';
import type { SyncReport } from './report.ts';

/** The table and the part of the spec that a failed run's error is about, as far as they are known. */
export function placeOfFailure(
  { failure, tables = [], problems }: SyncReport,
  error: unknown,
): Pick<SyncReport, 'failedTable' | 'failedColumn' | 'failurePath'> {
  if (failure === undefined) return {};
  const rejected = problems.find(({ kind, cause }) => kind === 'rejected' && failure.includes(cause));
  const failed =
    tables.find(({ table }) => failure.startsWith(`${table}: `)) ??
    tables.find(({ table }) => table === rejected?.place);
  const path = pathOfError(error);
  return { failedTable: failed?.table, failedColumn: rejected?.column, failurePath: path && [...path] };
}

/** Its errors are about this part of the spec, or about a place that they name within it. */
export function within<T>(part: Path, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    const own = pathOfError(error) ?? [];
    throw about(own[0] === part[0] ? own : [...part, ...own], error);
  });
}

/** A query can fail at any row, and not only when it is opened. */
export async function locatedSource(spec: SourceSpec, opening: Promise<Source>): Promise<Source> {
  if (!('query' in spec)) return within(['source'], opening);
  const path = ['source', 'query'];
  async function* located<T>(pages: AsyncIterable<T>): AsyncGenerator<T> {
    try {
      yield* pages;
    } catch (error) {
      throw about(path, error);
    }
  }
  const source = await within(path, opening);
  const lines = source.lines?.bind(source);
  return {
    ...source,
    pages: (...wanted) => located(source.pages(...wanted)),
    lines: lines && ((...wanted) => located(lines(...wanted))),
  };
}
