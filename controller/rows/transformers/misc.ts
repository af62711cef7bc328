import { createHash } from 'node:crypto';
import Big from 'big.js';
import { z } from 'zod';
import { convert } from '../convert.ts';
import { compilePattern, pattern, replacer } from '../pattern.ts';
import { BadValue, Decimal, numberOf, plainOf, show, valueFrom, type Value } from '../value.ts';
import {
  column,
  columns,
  inAndOut,
  ofStored,
  ofText,
  ofValue,
  scalar,
  setting,
  textIn,
  transformer,
} from './transformer.ts';

const NUMBER_TYPES = ['Int8', 'Int16', 'Int32', 'Int64', 'UInt8', 'UInt16', 'UInt32', 'UInt64', 'Float32', 'Float64'];
const DNS_NAMESPACE = Buffer.from('6ba7b8109dad11d180b400c04fd430c8', 'hex');

/** A whole number of one of `NUMBER_TYPES`. */
function within(type: string, whole: string | null): Value {
  if (whole === null) return null;
  const number = BigInt(whole);
  const bits = Number(type.replace(/\D+/, ''));
  const wrapped = type.startsWith('U') ? BigInt.asUintN(bits, number) : BigInt.asIntN(bits, number);
  if (wrapped !== number && !type.startsWith('Float')) throw new BadValue(`${show(number)} is too large for ${type}`);
  return numberOf(whole);
}

function uuidV5(name: string): string {
  const bytes = createHash('sha1').update(DNS_NAMESPACE).update(name).digest();
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The value of a distinguished name's first part, with the escapes of RFC 4514 undone. */
function firstValueOf(name: string): string {
  const value = /^[^=,]*=((?:\\.|[^\\,])*)/s.exec(name)?.[1] ?? name;
  return value.replace(/((?:\\[0-9a-f]{2})+)|\\(.)/gis, (_escape, hex: string | undefined, character: string) =>
    hex ? Buffer.from(hex.replaceAll('\\', ''), 'hex').toString() : character,
  );
}

export const MISC = {
  'int.divide': ofValue(
    z.strictObject({
      ...inAndOut,
      factor: z.number().refine((factor) => factor !== 0, 'must not be 0'),
      inType: z.enum(NUMBER_TYPES).default('Int64'),
      outType: z.enum(NUMBER_TYPES).default('Int32'),
    }),
    ({ factor, inType, outType }) =>
      (value) => {
        const number = convert(value, inType.startsWith('Float') ? 'decimal' : 'integer');
        return within(outType, number && new Big(number).div(factor).round().toFixed());
      },
  ),

  'int.fillna': ofStored(z.strictObject({ ...inAndOut, value: z.number().default(0) }), (config) => (stored) => {
    const value = plainOf(stored);
    return value === null || (value instanceof Decimal && value.text === 'NaN') ? valueFrom(config.value) : stored;
  }),

  'int.to_int64': ofValue(z.strictObject(inAndOut), () => (value) => within('Int64', convert(value, 'integer'))),

  'regex.replace': ofText(
    z.strictObject({ ...inAndOut, query: pattern, replace: z.string(), maxN: z.int().min(-1).default(-1) }),
    ({ query, replace, maxN }) => replacer(query, replace, maxN < 0 ? Infinity : maxN),
  ),

  'regex.match_single': ofText(z.strictObject({ ...inAndOut, query: pattern }), ({ query }) => {
    const compiled = compilePattern(query);
    return (text) => {
      const matcher = compiled.matcher(text);
      return matcher.find() ? matcher.group(Math.min(1, compiled.groupCount())) : null;
    };
  }),

  'misc.sam_from_dn': ofText(z.strictObject(inAndOut), () => firstValueOf),

  'misc.lookup': ofText(
    z.strictObject({ ...inAndOut, mapping: z.record(z.string(), scalar), caseInsensitive: z.boolean().default(true) }),
    ({ mapping, caseInsensitive }) => {
      const fold = (text: string): string => (caseInsensitive ? text.toUpperCase() : text);
      const known = new Map(Object.entries(mapping).map(([from, to]) => [fold(from), valueFrom(to)]));
      return (text) => {
        const found = known.get(fold(text));
        return found === undefined ? fold(text) : found;
      };
    },
  ),

  'misc.guid_from_fields': transformer(
    z.strictObject({
      inFields: columns,
      outField: column,
      separator: z.string().default('|'),
      namespace: z.string().default('beetl'),
    }),
    ({ inFields, outField, separator, namespace }) =>
      setting(outField, (row) =>
        uuidV5(`${namespace}:${inFields.map((name) => textIn(row, name) ?? '').join(separator)}`),
      ),
  ),
};
