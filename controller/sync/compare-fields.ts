import { areEqual, order, type Cell } from '../rows/convert.ts';
import { isTypeMismatch } from './map.ts';
import type { Field } from './spec/naming.ts';
import type { CompareMode } from './spec/schema.ts';

interface Pair {
  source: Cell;
  target: Cell;
  differ: boolean;
  /** Negative when the target's value is the lesser, and NaN when either has none. */
  sign: () => number;
}

/** Whether a mode sees a change. An empty target is both less and greater than a value, and an empty source is neither. */
const MODES: Record<CompareMode, (pair: Pair) => boolean> = {
  targetNotEqual: ({ differ }) => differ,
  targetEqual: ({ differ }) => !differ,
  targetLessThan: ({ source, sign }) => source !== null && !(sign() >= 0),
  targetGreaterThan: ({ source, sign }) => source !== null && !(sign() <= 0),
  targetIsNullOrEmpty: ({ source, target }) => !target && Boolean(source),
  sourceIsNotNullOrEmpty: ({ source, differ }) => Boolean(source) && differ,
};

/**
 * Pure. The positions of the fields that an update must write; none when the row is to be left alone. A row that comes
 * back from deletion gets all that differ.
 */
export function fieldsToWrite(
  fields: readonly Field[],
  sides: { source: readonly Cell[]; target: readonly Cell[] },
  restoring: boolean,
): number[] {
  const judged = fields.flatMap((field, index) => {
    if (field.key || (field.readOnly && !field.compare)) return [];
    const source = sides.source[index] ?? null;
    const target = sides.target[index] ?? null;
    const mismatch = isTypeMismatch(target, field);
    const differ = mismatch || !areEqual(source, target, field.type);
    const sign = (): number =>
      source === null || target === null || mismatch ? NaN : order(target, source, field.type);
    const changed = !field.ignore && MODES[field.compare ?? 'targetNotEqual']({ source, target, differ, sign });
    const sent = !field.readOnly && (changed || field.ignore === true || restoring);
    return [{ index, differ, sent, triggers: changed && field.triggerUpdate !== false }];
  });
  const due =
    (restoring || judged.some(({ triggers }) => triggers)) && judged.some(({ sent, differ }) => sent && differ);
  return due ? judged.filter(({ sent }) => sent).map(({ index }) => index) : [];
}
