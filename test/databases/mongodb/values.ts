import { Binary, BSONRegExp, BSONSymbol, Code, Decimal128, Double, Long } from 'mongodb';
import { MaxKey, MinKey, ObjectId, Timestamp, UUID } from 'mongodb';

/** The driver takes a date's time from this, and clamps it to 64 bits. */
const farDate = (ms: number) => Object.assign(new Date(0), { getTime: () => ms });

export const OID = new ObjectId('65a1b2c3d4e5f60718293a4b');

/** Of each type, its ordinary and its extreme values. */
export const VALUES: unknown[] = [
  ...['', ' 007 東京 🙂 \t\n\\N "$v"', 'a\0b', '$v', '{"$oid":"65a1b2c3d4e5f60718293a4b"}', '2024-01-31', '5', 'null'],
  ...[null, true, false, 5, -(2 ** 31), 2 ** 31 - 1],
  ...[Long.fromInt(5), Long.MAX_VALUE, Long.MIN_VALUE, Long.fromString('9007199254740993')],
  ...[5, 0, -0, 0.1, NaN, Infinity, -Infinity, 5e-324, Number.MAX_VALUE, 1e21].map((number) => new Double(number)),
  ...['5', '1.50', '-0', '0E-10', '1E-7', '0.000001', '1.0E+3', 'NaN', '-Infinity', '1E-6176', '9'.repeat(34)].map(
    (text) => Decimal128.fromString(text),
  ),
  Decimal128.fromString(`9.${'9'.repeat(33)}E+6144`),
  ...[0, -1, 1_706_702_400_123, 253_402_300_800_000, -62_198_755_200_000, 8.64e15].map((ms) => new Date(ms)),
  ...[9e15, 2 ** 63, -(2 ** 63)].map(farDate),
  ...[0, 2, 3, 5, 128].map((subtype) => new Binary(Buffer.from([0, 255, 92, 10]), subtype)),
  ...[new Binary(Buffer.alloc(0)), new UUID('123e4567-e89b-12d3-a456-426614174000'), OID],
  ...[new BSONRegExp('^a/b\\d', 'imx'), new Timestamp({ t: 2 ** 32 - 1, i: 7 }), new MinKey(), new MaxKey()],
  ...[new Code('f()'), new BSONSymbol('s'), [], {}, [[], [null, Long.fromInt(1), { at: new Date(1) }]]],
  new Map<string, unknown>(Object.entries({ z: 1, a: new Double(1) })).set('10', 1).set('2', 2).set('', 3),
  new Map<string, unknown>().set('__proto__', { polluted: OID }).set('_bsontype', 'ObjectId').set('toBSON', 1),
  new Map<string, unknown>().set('a.b', 1).set('$gt', '').set('$$x', '$y'),
  ...[{ $oid: 'not one' }, { $date: 5 }, { $missing: true }, { $$oid: 1 }, { $ref: 'c', $id: 1, z: 1 }],
];

/** A document for each, and one that lacks the field. */
export const DOCUMENTS = [...VALUES.map((v, _id) => ({ _id, v })), { _id: VALUES.length }];
