import { requireDigits, requireLength, rulesOf, type ColumnRules } from '../connectors/column-values.ts';
import { comparable, convert, isNumeric, isTextual, valueOf, type Cell } from '../rows/convert.ts';
import { objectIdIn } from '../rows/transformers/strings.ts';
import { BadValue, inColumn, show, storedIn, textOf, type Row, type Value } from '../rows/value.ts';
import { digest } from '../support/digest.ts';
import type { Sides } from './describe.ts';
import type { SyncRun } from './run.ts';
import { cellTypeOf, type Field } from './spec/naming.ts';
import { isDirect, type SyncSpec } from './spec/schema.ts';
import { withExactWholes } from './whole-floats.ts';

/** Begins the cell of a target's value that is not of its field's type. No source's cell of such a type can. */
const MISMATCH = '\0';
const SHOWN_OF_A_KEYLESS_ROW = 3;

interface Placed {
  field: Field;
  index: number;
}

/** What each row needs of a field. Fields come in many shapes, which makes their own properties slow to read. */
interface FieldReader {
  index: number;
  name: string;
  valueIn: (row: Row) => Value;
  toCell: (value: Value) => Cell;
  /** The field, if it `hasLimits`. */
  limited: Field | undefined;
}

export function isTypeMismatch(cell: Cell, { type }: Field): boolean {
  return cell !== null && !isTextual(type) && cell.startsWith(MISMATCH);
}

export function shownCell(cell: Cell | undefined, field: Field): Cell {
  return cell && isTypeMismatch(cell, field) ? cell.slice(1) : (cell ?? null);
}

export function becomesObjectId({ insertionTransformers }: SyncSpec, inField: string): boolean {
  return insertionTransformers.some(
    ({ transformer, config }) =>
      transformer === 'strings.to_object_id' && JSON.stringify(config) === JSON.stringify({ inField }),
  );
}

/** Turns rows of either side into one cell for each field, so that they can be compared. */
export class SchemaMap {
  readonly fields: Sides['fields'];
  readonly keyless: boolean;
  /** Whether the target holds one row for keys that differ only in case, or in the like. */
  readonly foldsKeys: boolean;
  /** The fields that are both written and compared. */
  readonly #contents: Placed[];
  /** The fields that tell rows apart. With no key, all of the contents do. */
  readonly #keys: Placed[];
  readonly #folders: ColumnRules['fold'][];
  readonly #readers: FieldReader[];

  constructor({ spec }: SyncRun, { fields, target }: Sides) {
    this.fields = fields;
    this.keyless = !fields.some(({ key }) => key);
    const all = fields.map((field, index) => ({ field, index }));
    this.#contents = all.filter(({ field }) => !field.ignore && !field.readOnly);
    this.#keys = this.keyless ? this.#contents : all.filter(({ field }) => field.key);
    this.#folders = this.#keys.map(({ field }) =>
      isTextual(field.type) ? target.column(field.target).fold : undefined,
    );
    const keyNames = this.#keys.map(({ field }) => field.target);
    this.foldsKeys = !this.keyless && isDirect(spec) && this.#folders.some(Boolean) && target.isUnique(keyNames);
    const converterFor = ({ target: name, type, declared, isBson }: Sides['fields'][number]): FieldReader['toCell'] => {
      if (isBson) return (value) => convert(value, 'bson');
      const rules = target.column(name);
      const normalize = isTextual(type) === isTextual(rules.type ?? 'string') ? rules.normalize : undefined;
      // A file holds whatever the source's column does.
      const { unusual } = !rules.type && declared ? rulesOf(declared.column, declared.engine) : rules;
      // An ObjectId is compared as its digits, however either side stores it.
      const isObjectId = becomesObjectId(spec, name);
      return (value) => {
        let cell = convert(value, type, unusual);
        if (isObjectId && cell) cell = objectIdIn(cell) ?? cell;
        return normalize && cell !== null ? normalize(cell) : cell;
      };
    };
    this.#readers = fields.map((field, index) => ({
      index,
      name: field.source ?? field.target,
      valueIn: withExactWholes(field, target.column(field.target)),
      toCell: converterFor(field),
      limited: hasLimits(field) ? field : undefined,
    }));
  }

  /**
   * A cell is undefined where it could not be had, and `fault` is the first reason. Those that `cells` has already
   * are left as they are.
   */
  ofSource(row: Row, cells: (Cell | undefined)[] = []): { cells: (Cell | undefined)[]; fault?: BadValue } {
    let fault: BadValue | undefined;
    for (const { index, name, valueIn, toCell, limited } of this.#readers) {
      if (cells[index] !== undefined) continue;
      cells[index] = undefined;
      try {
        const cell = (cells[index] = toCell(valueIn(row)));
        if (limited) requireAllowed(cell, limited);
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        inColumn(name, error);
        fault ??= error;
      }
    }
    return { cells, fault };
  }

  ofTarget(row: Row): Cell[] {
    return this.fields.map((field, index) => this.cellOfTarget(row, field, index));
  }

  cellOfTarget(row: Row, { target }: Field, index: number): Cell {
    return this.cellOfStored(storedIn(row, target), index);
  }

  cellOfStored(value: Value, index: number): Cell {
    try {
      return this.#readers[index]?.toCell(value) ?? null;
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      return MISMATCH + textOf(value ?? '');
    }
  }

  /** As JSON, so that no two keys can run together. Undefined when a part of it could not be had. */
  keyOf(cells: readonly (Cell | undefined)[]): string | undefined {
    const parts = comparables(this.#keys, cells);
    return parts.includes(undefined) ? undefined : JSON.stringify(parts);
  }

  /** As `keyOf`, but the same for keys that the target takes as equal. */
  foldedKeyOf(cells: readonly Cell[]): string {
    const parts = comparables(this.#keys, cells);
    return JSON.stringify(parts.map((part, index) => (part && this.#folders[index]?.(part)) ?? part));
  }

  /** The same for a row of the source and for the row that it is stored as. */
  fingerprintOf(cells: readonly Cell[]): string {
    return digest(comparables(this.#contents, cells), 24);
  }

  describeKey(cells: readonly (Cell | undefined)[]): string {
    return (this.keyless ? this.#keys.slice(0, SHOWN_OF_A_KEYLESS_ROW) : this.#keys)
      .map(({ field, index }) => {
        const cell = cells[index];
        if (cell === undefined) return `${field.target}=?`;
        return `${field.target}=${show(isTypeMismatch(cell, field) ? shownCell(cell, field) : valueOf(cell, cellTypeOf(field)))}`;
      })
      .join(' ');
  }
}

function comparables(fields: readonly Placed[], cells: readonly (Cell | undefined)[]): (Cell | undefined)[] {
  return fields.map(({ field, index }) => {
    const cell = cells[index];
    return cell === undefined || field.isVerbatim || isTypeMismatch(cell, field)
      ? cell
      : comparable(cell, cellTypeOf(field));
  });
}

export function hasLimits({ allowNull, length, precision, scale }: Field): boolean {
  return (allowNull ?? length ?? precision ?? scale) !== undefined;
}

/** Throws a `BadValue` for a cell that the field's own options rule out. */
export function requireAllowed(cell: Cell, field: Field): void {
  if (cell === null) {
    if (field.allowNull === false) throw new BadValue('is null, and allowNull is false');
    return;
  }
  if (field.length !== undefined) requireLength(cell, field.length);
  if (isNumeric(field.type) && (field.precision ?? field.scale) !== undefined)
    requireDigits(cell, { ...field, scale: field.scale ?? 0 });
}
