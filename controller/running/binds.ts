import { bindsOf, isSync } from '../kinds/sync-planning.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { typedLike } from '../manifests/variables.ts';
import type { ResourceId } from '../mesh/names.ts';
import { readsAsNumber } from '../rows/convert.ts';
import { binds as bindValues } from '../sql/query.ts';
import { suggest } from '../support/suggest.ts';
import type { RunOptions } from '../sync/plan.ts';

/** Gives the value of a bind variable, as a person would type it. */
export type AskForBind = (name: string) => Promise<string>;

/** The values from `--bind`, and from `ask` for those variables that have none. */
export async function resolveBinds(
  scope: MeshScope,
  resources: readonly ResourceId[],
  given: Readonly<Record<string, string>> | undefined,
  ask: AskForBind,
): Promise<RunOptions['binds']> {
  const mappings = resources.map((id) => scope.resources.get(id)).filter(isSync);
  const used = mappings.flatMap(({ spec }) => [...bindsOf(spec, scope)]);
  const defaults = new Map(used);
  const texts = new Map(Object.entries(given ?? {}));
  for (const name of texts.keys())
    if (!defaults.has(name))
      throw new Error(`--bind ${name}: no query here has :${name}.${suggest(name, defaults.keys())}`);
  for (const [name, value] of used) if (value === undefined && !texts.has(name)) texts.set(name, await ask(name));
  return bindValues.parse(
    Object.fromEntries([...texts].map(([name, text]) => [name, bindValue(name, text, defaults.get(name))])),
  );
}

/** Like its default: a list, with commas between, or a number. */
function bindValue(name: string, text: string, usual: unknown): unknown {
  if (Array.isArray(usual)) {
    const items = text.replace(/^\[(.*)\]$/s, '$1').split(',');
    return items.map((item) => bindValue(name, item.trim(), usual[0]));
  }
  if (typeof usual === 'number' && !readsAsNumber(text))
    throw new Error(`--bind ${name}: "${text}" is not a number, as its default is. Write it as -1234.5`);
  return typedLike(text, usual);
}
