import { BadValue, type Row } from '../../rows/value.ts';
import type { RunSettings } from '../connector.ts';
import type { Source, SourceRow } from '../source.ts';
import { forComputing } from './computed-columns.ts';
import { confined } from './confine.ts';
import type { Line } from './format.ts';
import { numberReader } from './numbers.ts';
import type { FileSpec } from './spec.ts';
import { openTable, PAGE_ROWS } from './table.ts';
import { TotalsFilter } from './totals.ts';
import { settledVersion, type Waiting } from './version.ts';

/** What reading a file needs of a run. */
export interface FileReader extends Pick<Waiting, 'progress'> {
  context: { filesDir?: string };
  spec: Partial<Pick<RunSettings, 'batchSize' | 'fields' | 'mode' | 'sourceTransformers'>>;
}

/** Every reading is of the version of the file that was there when it was opened, or else throws. */
export async function openFile(run: FileReader, spec: FileSpec): Promise<Source> {
  const { batchSize = PAGE_ROWS, fields = [], mode } = run.spec;
  const path = await confined(run.context.filesDir, spec.file);
  const version = await settledVersion(path, spec, {
    deleting: mode === 'mirror' || mode === 'history',
    progress: run.progress?.bind(run),
  });
  if (!version) throw new Error(`there is no file ${spec.file} in --files-dir`);
  const table = await openTable(
    path,
    version,
    spec,
    fields.flatMap(({ source }) => source ?? []),
  );
  const readNumber = numberReader(spec, table.layout);
  const columns = table.headings.flatMap((name, index) =>
    name ? [{ name, index, prepare: forComputing(name, run.spec, readNumber) }] : [],
  );

  const rowAt = (line: Line): SourceRow => {
    table.requireRow(line);
    const row: Row = new Map();
    let faults: Map<string, string> | undefined;
    for (const { name, index, prepare } of columns) {
      let value = line.values[index] ?? null;
      let fault = line.faults?.get(index);
      try {
        if (prepare && typeof value === 'string') value = prepare(value);
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        fault = error.message;
      }
      row.set(name, fault === undefined ? value : null);
      if (fault !== undefined) (faults ??= new Map()).set(name, fault);
    }
    return { row, place: table.placeOf(line), faults };
  };

  return {
    headings: columns.map(({ name }) => ({ name })),
    editedFile: spec.file,
    readNumber,
    async *pages() {
      const filter = new TotalsFilter(table, spec);
      for await (const lines of table.pages(batchSize)) yield filter.rowsOf(lines).map(rowAt);
      yield filter.lastRows().map(rowAt);
    },
  };
}
