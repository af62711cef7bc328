import { createRequire } from 'node:module';
import type * as Re2 from 're2js';
import { z } from 'zod';
import { refinement } from '../support/diagnostic.ts';
import { messageOf } from '../support/redact.ts';

/** A user's regular expression. RE2 does not backtrack, so no pattern takes long to match. */
export function compilePattern(source: string): Re2.RE2JS {
  // Loaded here, as most projects have no pattern and every command would pay for it.
  const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof Re2;
  return RE2JS.compile(source);
}

export const pattern = z
  .string()
  .max(2000)
  .superRefine(
    refinement((source) => {
      try {
        compilePattern(source);
        return [];
      } catch (error) {
        return [`${messageOf(error)}. The syntax is RE2's, which has no lookaround and no backreferences`];
      }
    }),
  );

/** Replaces up to `most` matches. In `replacement`, `$1` and `${name}` are groups and `$$` is a dollar sign. */
export function replacer(source: string, replacement: string, most: number): (text: string) => string {
  const compiled = compilePattern(source);
  const names = compiled.namedGroups();
  // The odd parts are references.
  const parts = replacement.split(/\$(\$|\d+|\{\w+\})/).map((part, index) => {
    if (index % 2 === 0 || part === '$') return part;
    const name = part.replace(/[{}]/g, '');
    const group = /^\d+$/.test(name) ? Number(name) : names[name];
    return group !== undefined && group <= compiled.groupCount() ? group : `$${part}`;
  });
  return (text) => {
    const matcher = compiled.matcher(text);
    let result = '';
    let from = 0;
    for (let made = 0; made < most && matcher.find(); made++) {
      const filled = parts.map((part) => (typeof part === 'string' ? part : (matcher.group(part) ?? '')));
      result += text.slice(from, matcher.start()) + filled.join('');
      from = matcher.end();
    }
    return result + text.slice(from);
  };
}
