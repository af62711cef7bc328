import { missingColumns } from '../graphs/sync-flaws.ts';
import type { Lookup } from '../graphs/sync-spec.ts';
import { comparable, convert, type FieldType } from '../rows/convert.ts';
import { KeyIndex } from '../rows/key-index.ts';
import { cellOf, inColumn, parseExactJson, toJson, type Row, type Value } from '../rows/value.ts';
import type { Path } from '../support/flaw.ts';
import { failIfAny, openSource } from './reading.ts';
import type { Run } from './run.ts';

/** Reads the lookup's table once. Of several rows that match, the first counts; with none, or a null, the value is null. */
export async function loadLookup(run: Run, lookup: Lookup): Promise<(row: Row) => Value> {
  const table = await openSource(run, lookup);
  const [own, theirs] = [Object.keys(lookup.match), Object.values(lookup.match)];
  const used = [...own, lookup.column];
  failIfAny(
    missingColumns(
      used.map((name): [string, Path] => [name, ['lookup']]),
      table.headings,
    ),
  );
  const types = own.map((name): FieldType => table.headings.find((one) => one.name === name)?.type ?? 'string');

  function keyOf(row: Row, names: readonly string[]): string | undefined {
    const cells = names.map((name, index) => {
      const type = types[index] ?? 'string';
      try {
        return comparable(convert(cellOf(row, name), type), type);
      } catch (error) {
        throw inColumn(name, error);
      }
    });
    return cells.includes(null) ? undefined : JSON.stringify(cells);
  }

  const [index, values] = [new KeyIndex(), run.spool()];
  for await (const page of table.pages(new Set(used))) {
    run.progress(`reading ${lookup.table}`);
    for (const { row } of page) {
      const key = keyOf(row, own);
      if (key && index.claim(key, values.length) === undefined) values.push(toJson(cellOf(row, lookup.column)));
    }
  }
  return (row) => {
    const key = keyOf(row, theirs);
    const position = key === undefined ? undefined : index.find(key);
    return position === undefined ? null : parseExactJson(values.at(position));
  };
}
