import type { FieldType } from './convert.ts';
import { Decimal, isNumber, isStruct, type Value } from './value.ts';

/** The type of some values, where they have one in common. */
export type TypeOfValues = FieldType | 'mixed';

export function typeOfValue(value: NonNullable<Value>): FieldType {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'boolean') return 'boolean';
  if (isNumber(value)) return value instanceof Decimal ? 'decimal' : 'bigint';
  return Array.isArray(value) || isStruct(value) ? 'json' : 'string';
}

/** The type of the values that were `seen`, if any, and of one more. */
export function typeWith(seen: TypeOfValues | undefined, value: Value): TypeOfValues | undefined {
  return value === null ? seen : commonType(seen, typeOfValue(value));
}

export function commonType(a: TypeOfValues | undefined, b: TypeOfValues | undefined): TypeOfValues | undefined {
  if (a === undefined || b === undefined || a === b) return a ?? b;
  return (a === 'decimal' && b === 'bigint') || (a === 'bigint' && b === 'decimal') ? 'decimal' : 'mixed';
}
