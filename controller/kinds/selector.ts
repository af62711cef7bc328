import { z } from 'zod';
import { labels } from './metadata.ts';

const expression = z.discriminatedUnion('operator', [
  z.strictObject({ key: z.string(), operator: z.enum(['In', 'NotIn']), values: z.array(z.string()).min(1) }),
  z.strictObject({ key: z.string(), operator: z.enum(['Exists', 'DoesNotExist']) }),
]);

/** A Kubernetes label selector. */
export const selector = z.strictObject({
  matchLabels: labels.optional(),
  matchExpressions: z.array(expression).optional(),
});

export type Selector = z.infer<typeof selector>;

export function selects(chosen: Selector | undefined, given: Readonly<Record<string, string>>): boolean {
  const { matchLabels = {}, matchExpressions = [] } = chosen ?? {};
  const valueOf = (key: string): string | undefined => (Object.hasOwn(given, key) ? given[key] : undefined);
  return (
    Object.entries(matchLabels).every(([key, value]) => valueOf(key) === value) &&
    matchExpressions.every((term) => {
      const value = valueOf(term.key);
      const found = value !== undefined && (!('values' in term) || term.values.includes(value));
      return found === (term.operator === 'In' || term.operator === 'Exists');
    })
  );
}

/** Reads the form that `kubectl -l` takes: `env=prod,tier!=edge,region in (eu,us),!canary`. */
export function parseSelector(text: string): Selector {
  const matchExpressions = text.split(/,(?![^(]*\))/).map((part): z.infer<typeof expression> => {
    const [, not, key, operator, value = ''] =
      /^\s*(!?)([\w./-]+)(?:\s*(==?|!=|\sin\b|\snotin\b)\s*\(?([\w.,\s-]*)\)?)?\s*$/.exec(part) ?? [];
    if (!key || (not && operator)) throw new Error(`"${part}" is not a label selector, such as env=prod`);
    if (!operator) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    return { key, operator: /!|not/.test(operator) ? 'NotIn' : 'In', values: value.split(',').map((v) => v.trim()) };
  });
  return { matchExpressions };
}
