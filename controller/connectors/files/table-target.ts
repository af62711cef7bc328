import type { Cell, FieldType } from '../../rows/convert.ts';
import { BadValue, type Row, type Value } from '../../rows/value.ts';
import { groupBy } from '../../support/collections.ts';
import { looseName } from '../../support/loose-names.ts';
import { messageOf } from '../../support/redact.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Target, TypedField } from '../target.ts';
import { cellsIn, fileTarget, type Edits } from './file-target.ts';
import { holdsValues, type Contents, type Line, type LineToWrite } from './format.ts';
import type { TableFormat } from './formats.ts';
import { LOADERS } from './loaders.ts';
import { PAGE_ROWS } from './records.ts';
import type { FileTargetSpec } from './spec.ts';
import { spellingOf } from './spelling.ts';
import { openTable } from './table.ts';
import type { FoundFile } from './version.ts';
import { WrittenColumns } from './written-columns.ts';

/** A row's id is its line. */
export async function openTableTarget(
  run: ConnectorRun,
  format: TableFormat,
  file: FoundFile<FileTargetSpec>,
  fields: readonly TypedField[],
): Promise<Target> {
  const types = new Map(fields.map(({ target, type }) => [target, type]));
  const typeOf = (name: string): FieldType => types.get(name) ?? 'string';
  const { spec, version } = file;
  const spelling = spellingOf(format, spec);
  const table = version?.size
    ? await openTable(format, { ...file, spec: { ...spec, errorCells: 'text' } }, [...types.keys()])
    : undefined;
  const headings = table?.headings.map((heading) => spelling.read(heading, 'string')) ?? [];
  const matched = matchedToFields(headings, [...types.keys()]);
  const stored = matched.slice(0, matched.findLastIndex(Boolean) + 1);
  const written = new WrittenColumns(fields);
  const normalize = normalizerOf(format);
  const linePages = (): AsyncIterable<Line[]> | Line[][] => table?.pages(run.spec.batchSize ?? PAGE_ROWS) ?? [];

  function rowOf(line: Line): Row {
    table?.requireRow(line);
    const row: Row = new Map(fields.map(({ target }) => [target, null]));
    for (const [index, name] of stored.entries()) {
      if (name) row.set(name, valueAt(line, name, index));
    }
    return row;
  }

  function valueAt(line: Line, name: string, index: number): Value {
    // A cell that cannot be read must not pass for a null that needs no writing.
    const value = line.faults?.get(index) ?? line.values[index] ?? null;
    try {
      return typeof value === 'string' ? spelling.read(value, typeOf(name)) : value;
    } catch (error) {
      throw new Error(`${String(table?.placeOf(line))}, column ${name}: ${messageOf(error)}`, { cause: error });
    }
  }

  async function* merged(names: readonly string[], edits: Edits): AsyncGenerator<LineToWrite[]> {
    const columnTypes = names.map(typeOf);
    const spelled = (cells: readonly (Cell | undefined)[]): LineToWrite['cells'] =>
      cells.map((cell, index) => cell && spelling.write(cell, columnTypes[index] ?? 'string'));
    for await (const page of linePages()) {
      run.progress();
      const kept = page.filter(({ number }) => !edits.isDeleted(number));
      yield kept.map((previous) => ({
        previous,
        cells: spelled(cellsIn(names, edits.updateOf(previous.number) ?? {})),
      }));
    }
    for (const page of edits.insertsIn(names)) yield page.map((cells) => ({ cells: spelled(cells) }));
  }

  function requireStorable(cells: readonly Cell[]): void {
    const values = cells.map((cell) => (cell !== null && normalize ? normalize(cell) : cell));
    if (!holdsValues({ number: 0, values }))
      throw new BadValue('it has no value, and so would be a blank line. Filter it out, or add a column');
  }

  function contentsAfter(edits: Edits): Contents {
    const names = written.namesToAdd(table && stored);
    const cells = [...stored.map(() => undefined), ...names.map((name) => spelling.write(name, 'string'))];
    const all = [...stored, ...names];
    return {
      header: { previous: table?.layout.header, cells },
      types: all.map(typeOf),
      rows: merged(all, edits),
    };
  }

  return fileTarget(run, file, fields, {
    names: stored.filter(Boolean),
    column: () => ({ normalize }),

    async *pages() {
      for await (const page of linePages())
        yield page.map((line) => ({ row: rowOf(line), id: String(line.number), softDeleted: false }));
    },

    encode(row, id) {
      const cells = written.cellsOf(row);
      if (id === undefined) requireStorable(Object.values(cells));
      return cells;
    },
    requireStorable,
    takesPlainCells: !normalize && isNeverBlank(fields),

    async writeDraft(draft, edits) {
      const contents = contentsAfter(edits);
      await (table
        ? table.layout.rewrite(draft, contents)
        : (await LOADERS[format.name]()).create(draft, contents, spec));
    },
  });
}

/** Whether every row is sure to have a value, and so to be no blank line. */
function isNeverBlank(fields: readonly TypedField[]): boolean {
  return fields.length > 1 && fields.some(({ source, declared }) => source && declared?.column.nullable === false);
}

/** Gives text as the format gives it back. Undefined for one that keeps all text. */
function normalizerOf({ hasEmptyText, keepsCarriageReturns }: TableFormat): ((cell: string) => Cell) | undefined {
  if (hasEmptyText && keepsCarriageReturns) return undefined;
  return (cell) => {
    if (cell === '' && !hasEmptyText) return null;
    return keepsCarriageReturns ? cell : cell.replace(/\r\n?/g, '\n');
  };
}

/** A heading takes the name of a field from which it differs only in case, spacing or punctuation, if just one fits. */
function matchedToFields(headings: readonly string[], targets: readonly string[]): string[] {
  const otherHeadings = groupBy(
    headings.filter((name) => !targets.includes(name)),
    looseName,
  );
  const otherTargets = groupBy(
    targets.filter((name) => !headings.includes(name)),
    looseName,
  );
  return headings.map((heading) => {
    const [target, rival] = otherTargets.get(looseName(heading)) ?? [];
    const fits = otherHeadings.get(looseName(heading));
    return target !== undefined && rival === undefined && fits?.length === 1 && fits[0] === heading ? target : heading;
  });
}
