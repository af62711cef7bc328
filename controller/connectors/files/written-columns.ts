import { convert, isTextual, type FieldType } from '../../rows/convert.ts';
import { commonType, typeOfValue, type TypeOfValues } from '../../rows/value-types.ts';
import type { Row } from '../../rows/value.ts';
import type { Cells, TypedField } from '../target.ts';

/** The columns that a run writes to a file of records, and their types. Insertion transformers can change both. */
export class WrittenColumns {
  readonly #fields: ReadonlyMap<string, TypedField>;
  readonly #seen = new Map<string, TypeOfValues | undefined>();

  constructor(fields: readonly TypedField[]) {
    this.#fields = new Map(fields.map((field) => [field.target, field]));
  }

  get hasRows(): boolean {
    return this.#seen.size > 0;
  }

  /** With no row to write, those of the fields. */
  get names(): string[] {
    return [...(this.hasRows ? this.#seen : this.#fields).keys()];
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
    const cells: [string, string | null][] = [];
    for (const [name, value] of row) {
      this.#seen.set(name, commonType(this.#seen.get(name), value === null ? undefined : typeOfValue(value)));
      cells.push([name, convert(value, 'string')]);
    }
    return Object.fromEntries(cells);
  }
}
