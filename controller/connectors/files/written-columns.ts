import { convert, isTextual, type FieldType } from '../../rows/convert.ts';
import { typeWith, type TypeOfValues } from '../../rows/value-types.ts';
import type { Row } from '../../rows/value.ts';
import type { ColumnRules } from '../column-values.ts';
import type { Cells, TypedField } from '../target.ts';
import { setMember } from './records.ts';

/** Some databases give bytes as bare hex digits, which others would not take for bytes. */
export const BYTES_RULES: ColumnRules = { normalize: (cell) => `\\x${cell.replace(/^\\x/, '').toLowerCase()}` };

/** The columns that a run writes to a file, and their types. Insertion transformers can change both. */
export class WrittenColumns {
  readonly #fields: ReadonlyMap<string, TypedField>;
  readonly #seen = new Map<string, TypeOfValues | undefined>();

  constructor(fields: readonly TypedField[]) {
    this.#fields = new Map(fields.map((field) => [field.target, field]));
  }

  /** Those that the file lacks. A new one, which has no `stored`, gets the fields' even with no row to write. */
  namesToAdd(stored: readonly string[] | undefined): string[] {
    const present = new Set(stored);
    return [...(stored || this.#seen.size ? this.#seen : this.#fields).keys()].filter((name) => !present.has(name));
  }

  fieldOf(name: string): TypedField {
    const field = this.#fields.get(name);
    const seen = this.#seen.get(name);
    if (field && !isTextual(field.type)) return field;
    const type: FieldType = seen === undefined || seen === 'mixed' ? 'string' : seen;
    return field && type === 'string' ? field : { target: name, type };
  }

  /** The row's cells, of which it takes note. */
  cellsOf(row: Row): Cells {
    const cells: Cells = {};
    for (const [name, value] of row) {
      this.#seen.set(name, typeWith(this.#seen.get(name), value));
      setMember(cells, name, convert(value, 'string'));
    }
    return cells;
  }
}
