import {
  BadValue,
  inColumn,
  isStruct,
  parseExactJson,
  show,
  textOf,
  toJson,
  type Struct,
  type Value,
} from '../../../rows/value.ts';
import { withCommas } from '../../../support/collections.ts';
import { oncePerObject } from '../../../support/once-per-object.ts';
import { setMember } from '../records.ts';
import type { Cursor } from './cursor.ts';
import type { Raw } from './primitives.ts';
import type { Leaf, ParquetColumn, Shape } from './schema.ts';

/** A few bytes can stand for any number of equal items. */
const MAX_ITEMS = 10_000_000;

/** Takes one entry of a leaf. */
export type Sink = (leaf: Leaf, repetition: number, definition: number, raw: Raw | null) => void;

/** Gives a function that puts the next value together from the entries of its leaves. It opens each leaf once. */
export function assembler(whole: Shape, open: (leaf: Leaf) => Cursor<Value>): () => Value {
  const cursorOf = oncePerObject(open);
  let items = 0;

  function readerOf(shape: Shape): () => Value {
    const cursors = shape.leaves.map(cursorOf);
    const [first] = cursors as [Cursor<Value>];
    const isAbsent = (level: number): boolean => {
      if (first.definition >= level) return false;
      for (const cursor of cursors) cursor.skip();
      return true;
    };
    switch (shape.kind) {
      case 'leaf':
        return shape.isParsed ? () => parseExactJson(textOf(first.take() ?? 'null')) : () => first.take();
      case 'optional': {
        const read = readerOf(shape.inner);
        return () => (isAbsent(shape.level) ? null : read());
      }
      case 'list': {
        const read = readerOf(shape.item);
        return () => {
          const list: Value[] = [];
          if (isAbsent(shape.level)) return list;
          do {
            if (++items > MAX_ITEMS) throw new Error(`a value has more than ${withCommas(MAX_ITEMS)} items`);
            list.push(read());
          } while (first.repetition === shape.repetition);
          return list;
        };
      }
      case 'struct': {
        const members = Array.from(shape.members, ([name, member]) => ({ name, read: readerOf(member) }));
        return () => {
          const struct: Struct = {};
          for (const { name, read } of members) setMember(struct, name, read());
          return struct;
        };
      }
      case 'map': {
        const read = readerOf(shape.entries);
        return () => {
          const struct: Struct = {};
          // By the format's rules, the last of two equal keys counts.
          for (const { key, value } of read() as Struct[]) setMember(struct, textOf(key ?? 'null'), value ?? null);
          return struct;
        };
      }
    }
  }

  const read = readerOf(whole);
  return () => {
    items = 0;
    return read();
  };
}

/** The inverse: takes a cell apart into entries. Throws a `BadValue` for one that the column cannot hold. */
export function shredCell(column: ParquetColumn, cell: string | null, sink: Sink): void {
  try {
    shred(column.shape, column.isNested && cell !== null ? parseExactJson(cell) : cell, sink);
  } catch (error) {
    throw inColumn(column.name, error);
  }
}

function shred(shape: Shape, value: Value, sink: Sink, repetition = 0, definition = 0): void {
  const absent = (): void => {
    for (const leaf of shape.leaves) sink(leaf, repetition, definition, null);
  };
  if (value === null) {
    if (shape.kind !== 'optional') throw new BadValue('is null, or has a null, where the file takes none');
    absent();
    return;
  }
  switch (shape.kind) {
    case 'leaf': {
      const raw = shape.leaf.encode(shape.isParsed ? toJson(value) : value);
      if (raw === null) throw new BadValue(`${show(value)} is blank, and not a value of the column's type`);
      sink(shape.leaf, repetition, definition, raw);
      return;
    }
    case 'optional':
      shred(shape.inner, value, sink, repetition, shape.level);
      return;
    case 'list':
      if (!Array.isArray(value)) throw new BadValue(`${show(value)} is not a list`);
      if (!value.length) absent();
      value.forEach((item, index) => shred(shape.item, item, sink, index ? shape.repetition : repetition, shape.level));
      return;
    case 'struct': {
      const members = new Map(membersOf(value));
      const stray = [...members.keys()].find((name) => !shape.members.has(name));
      if (stray !== undefined) throw new BadValue(`${show(value)} has ${show(stray)}, for which the file has no place`);
      for (const [name, member] of shape.members)
        shred(member, members.get(name) ?? null, sink, repetition, definition);
      return;
    }
    case 'map': {
      const entries = membersOf(value).map(([key, inner]) => ({ key, value: inner }));
      shred(shape.entries, entries, sink, repetition, definition);
    }
  }
}

function membersOf(value: Value): [string, Value][] {
  if (!isStruct(value)) throw new BadValue(`${show(value)} is not a struct`);
  return Object.entries(value);
}
