import { comparable, type Cell } from '../../rows/convert.ts';
import { cellsOfLine } from '../../rows/lines.ts';
import { BadValue, show, type Value } from '../../rows/value.ts';
import type { Column } from '../../sql/columns.ts';
import type { Selected } from '../../sql/dialect.ts';
import { cellIn, decoder, rulesOf } from '../column-values.ts';

const SHOWN_OF_A_KEYLESS_ROW = 3;

/** What a line of the target holds: the Mapping's columns, and then any more that it takes to find the row again. */
export class Layout {
  readonly values: readonly Selected[];
  readonly address: readonly Selected[];
  readonly decoders: readonly ((text: Cell) => Value)[];
  readonly #engine: string;
  readonly #positions: ReadonlyMap<string, number>;
  readonly #addressPositions: readonly number[];
  readonly #key: readonly string[];

  constructor(engine: string, wanted: readonly Selected[], address: readonly Selected[], key: readonly string[]) {
    this.values = [...wanted, ...address.filter(({ sql }) => !wanted.some((one) => one.sql === sql))];
    this.address = address;
    this.decoders = this.values.map(({ column }) => decoder(column, engine));
    this.#engine = engine;
    this.#positions = new Map(this.values.map(({ column }, position) => [column.name, position]));
    this.#addressPositions = address.map(({ sql }) => this.values.findIndex((one) => one.sql === sql));
    this.#key = key.length ? key : wanted.slice(0, SHOWN_OF_A_KEYLESS_ROW).map(({ column }) => column.name);
  }

  addressIn(cells: readonly Cell[]): Cell[] {
    return this.#addressPositions.map((position) => cells[position] ?? null);
  }

  positionOf(name: string): number | undefined {
    return this.#positions.get(name);
  }

  /** The row as it is once it has these cells in these columns. */
  overlaid(row: readonly Cell[], columns: readonly Column[], cells: readonly Cell[]): Cell[] {
    const result = this.values.map((_value, position) => row[position] ?? null);
    columns.forEach(({ name }, index) => {
      const position = this.#positions.get(name);
      if (position !== undefined) result[position] = cells[index] ?? null;
    });
    return result;
  }

  show(cells: readonly Cell[], position: number): string {
    return show(this.decoders[position]?.(cells[position] ?? null) ?? null);
  }

  describeKey(cells: readonly Cell[]): string {
    const known = this.#key.flatMap((name) => {
      const position = this.#positions.get(name);
      return position === undefined ? [] : [`${name}=${this.show(cells, position)}`];
    });
    return known.join(' ');
  }

  /** Gives, for the columns at these positions, the same texts for all lines that mean the same. */
  comparer(positions: readonly number[]): (line: string) => Cell[] {
    const columns = this.values.map(({ column }) => rulesOf(column, this.#engine));
    return (line) => {
      const cells = cellsOfLine(line);
      return positions.map((position) => {
        const text = cells[position] ?? null;
        const rules = columns[position];
        try {
          return rules ? comparable(cellIn(rules, this.decoders[position]?.(text) ?? null), rules.type) : text;
        } catch (error) {
          if (error instanceof BadValue) return text;
          throw error;
        }
      });
    };
  }
}
