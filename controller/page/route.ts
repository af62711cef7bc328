/** All that the page shows is named in the address, so any view can be linked to. */
export interface Route {
  /** Absent for the fleet. */
  mesh?: string;
  tab?: string;
  /** The resource, or in the lineage also the table, that is chosen. */
  chosen?: string;
  /** Of the chosen resource's runs, the one that is open. */
  run?: string;
  filter?: string;
}

const FIELDS = ['mesh', 'tab', 'chosen', 'run', 'filter'] as const;

export function parseRoute(hash: string): Route {
  const given = new URLSearchParams(hash.slice(1));
  return Object.fromEntries(FIELDS.map((field) => [field, given.get(field)]).filter(([, value]) => value)) as Route;
}

export function linkTo(route: Route): string {
  const pairs = FIELDS.map((field): [string, string] => [field, route[field] ?? '']).filter(([, value]) => value);
  return `#${new URLSearchParams(pairs).toString().replaceAll('%2F', '/')}`;
}

/** A chosen resource stays chosen. A table is only in the lineage. */
export function onTab({ mesh, chosen }: Route, tab: string | undefined): Route {
  return { mesh, tab, chosen: /^[A-Z]\w*\//.test(chosen ?? '') ? chosen : undefined };
}

/** Relative, so that the page also works under a proxy's path prefix. */
export function apiOf({ mesh, tab, chosen, run }: Route): string {
  if (mesh === undefined) return 'api/fleet';
  const base = `api/meshes/${encodeURIComponent(mesh)}`;
  if (tab === 'lineage') return `${base}/lineage`;
  const path = tab === 'runs' ? `${base}/runs` : base;
  if (chosen === undefined) return path;
  return `${path}?${new URLSearchParams({ resource: chosen, ...(run && { run }) }).toString()}`;
}

/** Gives a test of whether each word of the filter is somewhere in some texts. */
export function matcher({ filter = '' }: Route): (...texts: (string | false | undefined)[]) => boolean {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => words.every((word) => texts.some((text) => text && text.toLowerCase().includes(word)));
}

/** Of the ids that match the filter, the one that it names in full, with or without its kind or connection; else the first. */
export function bestMatch({ filter = '' }: Route, ids: readonly string[]): string | undefined {
  const wanted = filter.trim().toLowerCase();
  const isNamed = (id: string): boolean =>
    id === wanted || [`/${wanted}`, `.${wanted}`].some((end) => id.endsWith(end));
  return ids.find((id) => isNamed(id.toLowerCase())) ?? ids[0];
}
