import Big from 'big.js';
import { BadValue, show } from '../value.ts';

const NUMBER = /^(?:\+|(-))?(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d{1,4}))?$/i;
const NOT_FINITE = /^(NaN|-?Infinity)$/;
const DECIMAL128 = { digits: 34, leastExponent: -6176, greatestExponent: 6111 };

export function doubleCell(number: number): string {
  const text = Object.is(number, -0) ? '-0' : String(number);
  return `{"$numberDouble":"${/^-?\d+$/.test(text) ? `${text}.0` : text}"}`;
}

export function longCell(whole: bigint): string {
  if (BigInt.asIntN(64, whole) !== whole) throw new BadValue(`${whole} is out of the range of a Long`);
  return `{"$numberLong":"${whole}"}`;
}

/** The smallest of Int32, Long and Decimal128 that holds it, and from `leastBits` on. */
export function integerCell(whole: bigint, leastBits: 32 | 64 = 32): string {
  if (leastBits === 32 && BigInt.asIntN(32, whole) === whole) return String(whole);
  return BigInt.asIntN(64, whole) === whole ? longCell(whole) : decimalCell(String(whole));
}

/** A Double where that gives the same number back, and otherwise a Decimal128. */
export function fractionCell(text: string): string {
  const number = Number(text);
  const fits = NOT_FINITE.test(text) || (Number.isFinite(number) && new Big(text).eq(String(number)));
  return fits ? doubleCell(number) : decimalCell(text);
}

/** With its trailing zeros, and spelled as the Decimal128 is when it is read back. */
export function decimalCell(text: string): string {
  return `{"$numberDecimal":"${NOT_FINITE.test(text) ? text : decimalText(text)}"}`;
}

function decimalText(text: string): string {
  const [found, sign = '', whole = '', fraction = '', power = '0'] = NUMBER.exec(text) ?? [];
  if (!found) throw new BadValue(`${show(text)} is not a number`);
  const all = (whole + fraction).replace(/^0+(?=\d)/, '');
  const digits = all.slice(0, DECIMAL128.digits);
  const exponent = Number(power) - fraction.length + all.length - digits.length;
  if (/[1-9]/.test(all.slice(digits.length)))
    throw new BadValue(`${show(text)} has more than the ${DECIMAL128.digits} digits that a Decimal128 keeps`);
  if (exponent < DECIMAL128.leastExponent || exponent > DECIMAL128.greatestExponent)
    throw new BadValue(`${show(text)} is out of the range of a Decimal128`);

  const magnitude = exponent + digits.length - 1;
  if (exponent > 0 || magnitude < -6) return `${sign}${withPoint(digits, 1)}E${magnitude < 0 ? '' : '+'}${magnitude}`;
  const padded = digits.padStart(1 - exponent, '0');
  return sign + withPoint(padded, padded.length + exponent);
}

function withPoint(digits: string, position: number): string {
  return position < digits.length ? `${digits.slice(0, position)}.${digits.slice(position)}` : digits;
}
