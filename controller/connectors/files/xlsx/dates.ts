import { BadValue, show } from '../../../rows/value.ts';
import type { NumberFormat } from './number-formats.ts';

/**
 * How a workbook numbers its days. Excel counts a 29 February 1900, and LibreOffice does not, so they differ by a day
 * before March of that year.
 */
export type Calendar = 'excel' | 'libreoffice' | '1904';

const DAY_MS = 86_400_000;
const DAY_ZERO = Date.UTC(1899, 11, 30);
const DAYS_TO_1904 = 1462;
const FALSE_LEAP_DAY = 60;
/** A number of days that is formatted as a time of day is a length of time below this, and a date from here on. */
const MAX_ELAPSED_DAYS = 366;

const ISO_MOMENT = /^(\d{4}-\d\d-\d\d)?T?(?:(\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?)?(?:Z|[+-]\d\d:\d\d)?$/;
const ISO_DURATION = /^(-)?P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$/;

/** A cell's number of days as a date, a time or a length of time. Nothing is cut off that the format only hides. */
export function momentText(days: number, kind: NumberFormat['kind'], calendar: Calendar): string {
  const ms = Math.round(days * DAY_MS);
  if (kind === 'duration' || (kind === 'time' && days < MAX_ELAPSED_DAYS)) return clockText(ms);
  if (calendar === 'excel' && ms >= 0 && ms < DAY_MS) return clockText(ms);

  const day = Math.floor(ms / DAY_MS);
  if (calendar === 'excel' && day === FALSE_LEAP_DAY) throw new BadValue('1900-02-29 is not in the calendar');
  const date = new Date(DAY_ZERO + (day + daysBehind(day, calendar)) * DAY_MS);
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= 9999)) throw new BadValue(`${days} is formatted as a date, and is not one`);
  const time = ms - day * DAY_MS;
  return date.toISOString().slice(0, 10) + (time ? ` ${clockText(time)}` : '');
}

/** The same, for a cell that is stored in ISO 8601. A spreadsheet has no zones, and shows the time that is written. */
export function isoMomentText(text: string, kind: NumberFormat['kind']): string {
  const duration = ISO_DURATION.exec(text);
  if (duration) {
    const [, minus, days = 0, hours = 0, minutes, seconds] = duration;
    return clockText((minus ? -1 : 1) * msOf(Number(days) * 24 + Number(hours), minutes, seconds));
  }
  const [, date, hours, minutes, seconds] = ISO_MOMENT.exec(text) ?? [];
  if (date === undefined && hours === undefined)
    throw new BadValue(`${show(text)} is stored as a date, and is not one`);
  const time = msOf(Number(hours ?? 0), minutes, seconds);
  if (date === undefined) return clockText(time);
  return momentText(daysOf(date) + time / DAY_MS, kind, 'libreoffice');
}

/** The number that every spreadsheet gives to `YYYY-MM-DD`, with or without a time, from March 1900 on. */
export function daysOf(moment: string): number {
  return (Date.parse(`${moment.slice(0, 10)}T${moment.slice(11) || '00:00:00'}Z`) - DAY_ZERO) / DAY_MS;
}

function daysBehind(day: number, calendar: Calendar): number {
  if (calendar === '1904') return DAYS_TO_1904;
  return calendar === 'excel' && day > 0 && day < FALSE_LEAP_DAY ? 1 : 0;
}

function msOf(hours: number, minutes = '0', seconds = '0'): number {
  return Math.round(((hours * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000);
}

/** `HH:MM:SS[.mmm]`, where the hours may pass 24. */
function clockText(ms: number): string {
  const length = Math.abs(ms);
  const seconds = Math.floor(length / 1000);
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const fraction = length % 1000 ? `.${String(length % 1000).padStart(3, '0')}` : '';
  return (ms < 0 ? '-' : '') + parts.map((part) => String(part).padStart(2, '0')).join(':') + fraction;
}
