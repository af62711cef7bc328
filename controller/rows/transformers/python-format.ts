import Big from 'big.js';
import { convert } from '../convert.ts';
import { isNumber, textOf, type Value } from '../value.ts';

const TOKEN = /(\{\{|\}\}|\{[^{}]*\}|[{}])/;
const FIELD =
  /^\{value(?::(?:(?<fill>.)?(?<align>[<>^]))?(?<plus>\+)?(?<zero>0)?(?<width>\d{1,3})?(?<group>[,_])?(?:\.(?<precision>\d\d?))?(?<type>[sdf%])?)?\}$/su;

type Spec = Partial<Record<string, string>>;

export function formatDiagnostics(template: string): string[] {
  return template
    .split(TOKEN)
    .filter((part, index) => index % 2 === 1 && part !== '{{' && part !== '}}' && !FIELD.test(part))
    .map((part) => `${part} is not {value} or {value:[[fill]align][+][0][width][,][.precision][s|d|f|%]}`);
}

/** Python's `template.format(value=…)`, for the templates that `formatDiagnostics` passes. Decimals round half to even. */
export function formatter(template: string): (value: NonNullable<Value>) => string {
  const parts = template.split(TOKEN).map((part, index): string | Spec => {
    if (index % 2 === 0) return part;
    return FIELD.exec(part)?.groups ?? part.charAt(0);
  });
  return (value) => parts.map((part) => (typeof part === 'string' ? part : formatted(value, part))).join('');
}

function formatted(value: NonNullable<Value>, spec: Spec): string {
  const { zero, type, precision } = spec;
  const numeric = type ? type !== 's' : isNumber(value);
  const text = numeric
    ? asNumber(value, spec)
    : Array.from(textOf(value))
        .slice(0, precision ? Number(precision) : undefined)
        .join('');
  const gap = Math.max(0, Number(spec.width ?? 0) - Array.from(text).length);
  const { fill = zero ?? ' ', align = numeric ? '>' : '<' } = spec;
  if (numeric && zero && !spec.align) return text.replace(/^[+-]?/, (sign) => sign + '0'.repeat(gap));
  const before = align === '>' ? gap : align === '^' ? Math.floor(gap / 2) : 0;
  return fill.repeat(before) + text + fill.repeat(gap - before);
}

function asNumber(value: NonNullable<Value>, { type, precision, group, plus }: Spec): string {
  const exact = convert(value, type === 'd' ? 'integer' : 'decimal') ?? '0';
  const number = new Big(exact).times(type === '%' ? 100 : 1);
  let digits = exact;
  if (type === 'f' || type === '%') digits = number.toFixed(Number(precision ?? 6), Big.roundHalfEven);
  else if (precision) digits = number.prec(Number(precision) || 1, Big.roundHalfEven).toFixed();
  if (group) digits = digits.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en').replaceAll(',', group));
  return `${plus && number.gte(0) ? '+' : ''}${digits}${type === '%' ? '%' : ''}`;
}
