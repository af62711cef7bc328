import { z } from 'zod';
import { MISSING } from '../bson/cells.ts';
import {
  BadValue,
  cellOf,
  inColumn,
  plainOf,
  show,
  storedIn,
  structured,
  textOf,
  type Row,
  type Value,
} from '../value.ts';

/** Gives the rows that take this one's place. It may change the row that it is given. */
export type Step = (row: Row) => Row[];

export interface Transformer {
  config: z.ZodType;
  /** A step may remember the rows that it has seen, so each run builds its own. */
  build(config: unknown): Step;
}

export function transformer<Config>(config: z.ZodType<Config>, build: (config: Config) => Step): Transformer {
  return { config, build: (given) => build(config.parse(given)) };
}

export const column = z.string().min(1);
export const columns = z.array(column).min(1);
export const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
export const inAndOut = { inField: column, outField: column.optional() };

export function setting(outField: string, compute: (row: Row) => Value): Step {
  return (row) => [row.set(outField, compute(row))];
}

/** A transformer from `inField` to `outField`, which by default is the same. It is given the value as `storedIn` does. */
export function ofStored<Config extends { inField: string; outField?: string }>(
  config: z.ZodType<Config>,
  build: (config: Config) => (value: Value) => Value,
): Transformer {
  return transformer(config, (given) => {
    const { inField, outField = inField } = given;
    const change = build(given);
    return setting(outField, (row) => {
      try {
        return change(storedIn(row, inField));
      } catch (error) {
        throw inColumn(inField, error);
      }
    });
  });
}

/** As `ofStored`, on the plain value. A field that a document lacks is still missing, unless it is given a value. */
export function ofValue<Config extends { inField: string; outField?: string }>(
  config: z.ZodType<Config>,
  build: (config: Config) => (value: Value) => Value,
): Transformer {
  return ofStored(config, (given) => {
    const change = build(given);
    return (value) => change(plainOf(value)) ?? (value === MISSING ? value : null);
  });
}

/** As `ofValue`, on the value as text. Null stays null. */
export function ofText<Config extends { inField: string; outField?: string }>(
  config: z.ZodType<Config>,
  build: (config: Config) => (text: string) => Value,
): Transformer {
  return ofValue(config, (given) => {
    const change = build(given);
    return (value) => (value === null ? null : change(textOf(value)));
  });
}

export function textIn(row: Row, name: string): string | null {
  const value = cellOf(row, name);
  return value === null ? null : textOf(value);
}

/** Null is the empty list. */
export function listIn(row: Row, name: string): Value[] {
  try {
    const value = storedIn(row, name);
    const list = value === MISSING ? [] : (structured(value) ?? []);
    if (!Array.isArray(list)) throw new BadValue(`${show(list)} is not a list`);
    return list;
  } catch (error) {
    throw inColumn(name, error);
  }
}
