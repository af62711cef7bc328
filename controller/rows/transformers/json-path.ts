import { z } from 'zod';
import { isStruct, opened, type Value } from '../value.ts';

export const jsonPath = z
  .string()
  .max(1000)
  .regex(/^[^.[\]]+(\.[^.[\]]+|\[(-?\d+|\*)\])*$/, 'must be a path such as $.address.city, $.tags[0] or $.items.*.id');

/** The function gives undefined where the path leads nowhere. A `*` gives a list. */
export function follower(path: string): (value: Value) => Value | undefined {
  const steps = path.split(/[.[\]]+/).filter((step, index) => step !== '' && (index > 0 || step !== '$'));
  return (value) => follow(value, steps);
}

function follow(given: Value | undefined, [step, ...rest]: readonly string[]): Value | undefined {
  if (step === undefined || given === undefined) return given;
  const value = opened(given);
  if (isStruct(value)) return Object.hasOwn(value, step) ? follow(value[step], rest) : undefined;
  if (!Array.isArray(value)) return undefined;
  if (step === '*') return value.map((item) => follow(item, rest) ?? null);
  return /^-?\d+$/.test(step) ? follow(value.at(Number(step)), rest) : undefined;
}
