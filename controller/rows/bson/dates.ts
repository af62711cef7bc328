import { BadValue, show } from '../value.ts';

/** BSON counts milliseconds in 64 bits, far beyond a `Date`. The calendar repeats every 400 years. */
const CYCLE = { years: 400n, ms: 146_097n * 86_400_000n };
const YEAR_10000_MS = 253_402_300_800_000;
const MOMENT = /^(\d{4,9})(-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(?:\.(\d+))?Z?)?( BC)?$/;

/** As Extended JSON, which has a readable form for the years from 1970 to 9999. */
export function dateCell(ms: bigint): string {
  const isUsual = ms >= 0 && ms < YEAR_10000_MS;
  return isUsual ? `{"$date":"${new Date(Number(ms)).toISOString()}"}` : `{"$date":{"$numberLong":"${ms}"}}`;
}

/** In UTC. A year past 9999 or before Christ is written as PostgreSQL does. */
export function dateText(ms: bigint): string {
  const near = new Date(Number(ms % CYCLE.ms)).toISOString();
  const year = BigInt(near.slice(0, 4)) + (ms / CYCLE.ms) * CYCLE.years;
  const digits = String(year > 0 ? year : 1n - year).padStart(4, '0');
  return `${digits}${near.slice(4)}${year > 0 ? '' : ' BC'}`;
}

/** From the cell of a date or a datetime. One with no zone counts as UTC. */
export function millisecondsIn(cell: string): bigint {
  const [, digits = '0', day = '', clock = '00:00:00', fraction = '', era] = MOMENT.exec(cell) ?? [];
  if (/[1-9]/.test(fraction.slice(3)))
    throw new BadValue(
      `${cell} is more precise than a date in MongoDB, which keeps 3 digits of a second. Give its field type: text, or cut it with a transformer`,
    );
  const year = era ? 1n - BigInt(digits) : BigInt(digits);
  const near = `${2000n + (year % CYCLE.years)}${day}T${clock}.${fraction.padEnd(3, '0').slice(0, 3)}Z`;
  const date = new Date(near);
  if (date.toJSON() !== near) throw new BadValue(`${show(cell)} is not a date that MongoDB can hold`);
  return BigInt(date.getTime()) + (year / CYCLE.years - 5n) * CYCLE.ms;
}
