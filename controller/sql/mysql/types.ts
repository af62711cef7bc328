import type { Column } from '../columns.ts';

export function isSpatial({ native = '' }: Column): boolean {
  return /^(multi)?(point|linestring|polygon)$|^geom/.test(native);
}

/** Of the zone in which the session reads a TIMESTAMP, in minutes. Undefined unless it has always been the same. */
export function utcOffsetOf({ zone = '' }: Column): number | undefined {
  // Not GMT, which is also London's name in winter.
  if (/^(Etc\/)?(UTC|UCT|Universal|Zulu)$/.test(zone)) return 0;
  const [, sign, hours, minutes] = /^([+-])(\d\d):(\d\d)$/.exec(zone) ?? [];
  if (!sign) return undefined;
  const offset = Number(hours) * 60 + Number(minutes);
  return sign === '-' ? -offset : offset;
}

/** Those of an ENUM or a SET. Undefined where the catalog has put a question mark for a character. */
export function labelsOf({ declared = '' }: Column): string[] | undefined {
  if (/[?\\]/.test(declared)) return undefined;
  return Array.from(declared.matchAll(/'((?:''|[^'])*)'/g), ([, label = '']) => label.replaceAll("''", "'"));
}
