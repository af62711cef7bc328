import { isNumeric, type FieldType } from '../../../rows/convert.ts';
import { typeOfValue, type TypeOfValues } from '../../../rows/value-types.ts';
import { BadValue, show, toJson, type Row, type Value } from '../../../rows/value.ts';
import { messageOf } from '../../../support/redact.ts';
import { rulesOf, type ColumnRules } from '../../column-values.ts';
import type { ConnectorRun } from '../../connector.ts';
import { portableForColumn } from '../../driver/portable-types.ts';
import type { Target, TypedField, UntypedTarget } from '../../target.ts';
import { fileTarget } from '../file-target.ts';
import { requireSameSpelling } from '../records.ts';
import type { FileTargetSpec } from '../spec.ts';
import { writeText } from '../text.ts';
import type { FoundFile } from '../version.ts';
import { BYTES_RULES, WrittenColumns } from '../written-columns.ts';
import { JsonDocument } from './document.ts';
import { columnsOf, recordsOf, rowWith } from './reading.ts';
import { parseJson } from './scanner.ts';
import { editedText } from './writing.ts';

/** A record has one null for both a JSON null and no value. */
const JSON_RULES: ColumnRules = { type: 'json', normalize: (cell) => (cell.trim() === 'null' ? null : cell) };

/** A row's id is the number of its record. */
export async function describeJsonTarget(run: ConnectorRun, file: FoundFile<FileTargetSpec>): Promise<UntypedTarget> {
  const stored = file.version?.size ? new JsonDocument(file.spec.recordPath) : undefined;
  const columns = stored ? await columnsOf(file, () => run.progress(), stored) : new Map<string, TypeOfValues>();
  const storedTypes = [...columns].flatMap(([name, type]) =>
    type && type !== 'mixed' ? [[name, type === 'bigint' ? 'decimal' : type] as const] : [],
  );

  function open(fields: readonly TypedField[]): Target {
    requireSameSpelling(fields, columns.keys(), file.spec.file);
    const written = new WrittenColumns(fields);
    const jsonFields = new Set(fields.filter(({ type }) => type === 'json').map(({ target }) => target));
    const { destinationTransformers, insertionTransformers, deletionTransformers } = run.spec;
    const isPlain = destinationTransformers.length + insertionTransformers.length + deletionTransformers.length === 0;

    function rowOf(names: readonly string[], record: Row): Row {
      const row = rowWith(names, record, null);
      for (const { target, type, key } of fields) {
        const value = row.get(target) ?? null;
        if (value === null) continue;
        if (type === 'json' && typeof value === 'string') row.set(target, toJson(value));
        // As text, 5 and "5" are the same, and the one would never be replaced by the other.
        else if (isPlain && !key && !isSpelledAs(type, value)) row.set(target, `${show(value)} (of another type)`);
      }
      return row;
    }

    return fileTarget(run, file, fields, {
      names: [...columns.keys()],
      column: (name) => rulesFor(written.fieldOf(name)),
      async *pages(wanted) {
        const names = [...new Set([...(wanted ?? columns.keys()), ...fields.map(({ target }) => target)])];
        for await (const page of stored ? recordsOf(file) : [])
          yield page.map(({ row, number }) => ({ row: rowOf(names, row), id: String(number), softDeleted: false }));
      },
      encode(row) {
        const cells = written.cellsOf(row);
        for (const name of jsonFields) if (row.has(name)) requireReadable(cells[name] ?? 'null', name);
        return cells;
      },
      requireStorable(cells) {
        fields.forEach(({ target, type }, index) => {
          if (type === 'json') requireReadable(cells[index] ?? 'null', target);
        });
      },
      takesPlainCells: true,
      writeDraft(draft, edits) {
        const text = editedText(file, stored, edits, (name) => written.fieldOf(name).type);
        return writeText(draft, file.spec, text);
      },
    });
  }

  return {
    hasTypes: false,
    keptTypes: { stored: new Map(storedTypes), areFixed: false },
    open: (fields) => Promise.resolve(open(fields)),
  };
}

function rulesFor({ type, declared }: TypedField): ColumnRules {
  if (type === 'json') return JSON_RULES;
  if (!declared) return {};
  const { kind } = portableForColumn(declared.column, declared.engine);
  if (kind === 'binary') return BYTES_RULES;
  if (kind !== 'instant' || type !== 'datetime') return {};
  return { type, unusual: rulesOf(declared.column, declared.engine).unusual, normalize: withZone };
}

/** MySQL gives a TIMESTAMP in UTC without saying so. Its zero is no moment. */
function withZone(cell: string): string {
  return /^(?!0000).*\d$/.test(cell) ? `${cell}Z` : cell;
}

/** Whether a field of this type is written as a value of the same sort. */
function isSpelledAs(type: FieldType, value: NonNullable<Value>): boolean {
  const own = typeOfValue(value);
  if (type === 'json') return true;
  if (isNumeric(type)) return isNumeric(own) || (typeof value === 'string' && !/\d/.test(value));
  return own === (type === 'boolean' ? 'boolean' : 'string');
}

function requireReadable(json: string, column: string): void {
  try {
    parseJson(json, 1);
  } catch (error) {
    throw new BadValue(`${show(json)} cannot be written as JSON: ${messageOf(error)}`, column);
  }
}
