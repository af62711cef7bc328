import { isDeepStrictEqual } from 'node:util';
import { commonType } from '../../rows/value-types.ts';
import { looseMatch } from '../../support/loose-names.ts';
import type { Heading } from '../source.ts';

/** The columns of several files, matched by name, in the order in which they first appear. */
export class MergedHeadings {
  readonly #byName = new Map<string, Heading>();

  get all(): Heading[] {
    return [...this.#byName.values()];
  }

  add(headings: readonly Heading[]): void {
    for (const heading of headings) {
      const known = this.#byName.get(heading.name);
      this.#byName.set(heading.name, known ? merged(known, heading) : heading);
    }
  }

  /** By heading, the known name that it is another spelling of. People retype headings. */
  respellings(headings: readonly Heading[]): Map<string, string> {
    const names = new Set(headings.map(({ name }) => name));
    const strange = [...names].filter((name) => !this.#byName.has(name));
    const lacking = strange.length ? [...this.#byName.keys()].filter((name) => !names.has(name)) : [];
    return new Map(
      strange.flatMap((name) => {
        const known = looseMatch(name, lacking);
        return known !== undefined && looseMatch(known, strange) === name ? [[name, known] as const] : [];
      }),
    );
  }
}

/** Where the two differ in type, only the values can tell. */
function merged(a: Heading, b: Heading): Heading {
  if (isDeepStrictEqual(a, b)) return a;
  if (a.declared && isDeepStrictEqual(a.declared.column, b.declared?.column))
    return { ...a, declared: { column: a.declared.column, engine: a.declared.engine } };
  const type = a.type && b.type && commonType(a.type, b.type);
  return { name: a.name, type: type === 'mixed' ? undefined : type };
}
