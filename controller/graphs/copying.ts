import type { Value } from '../sql/computing.ts';
import { isText } from '../sql/storage.ts';
import type { Job } from './job.ts';
import { guidSql, refuseLongNumbers, Rendering } from './rendering.ts';
import { solverTarget } from './solvers.ts';
import { storageIn } from './sql/engines.ts';
import { ROW, type Select } from './sql/select.ts';
import { forColumn, forGuid } from './sql/values.ts';
import { rowsOf, type Origin, type Rows, type Steps } from './steps.ts';
import { joinTask } from './tasks.ts';
import { loneColumn, token, withTokens } from './templates.ts';

type Constant = number | boolean | null;

/** What a target's column is filled with: a value of the statement, a template, or a constant. */
export type Filling = (Value & Origin) | string | Constant;

export interface Recipe {
  /** A template on the columns of the source, or of `fillings` if it says so. */
  GUIDTemplate: string;
  guidReadsResult?: boolean;
  fillings: ReadonlyMap<string, Filling>;
  Filter?: Record<string, unknown>;
  Solvers?: string[];
}

const isValue = (filling: Filling | undefined): filling is Value & Origin =>
  typeof filling === 'object' && filling !== null;

/** Reads, and makes one row of each that is read. Templates give only text, so values are joined back onto them. */
export function copyRows(steps: Steps, select: Select, recipe: Recipe): Rows {
  const { job, flow } = steps;
  const { fillings, Filter, Solvers } = recipe;
  const hasTemplates = [...fillings.values()].some((filling) => typeof filling === 'string');
  const needsRendering = hasTemplates || Filter !== undefined || Solvers !== undefined || recipe.guidReadsResult;
  const guid = needsRendering ? undefined : guidSql(select.table, recipe.GUIDTemplate);
  if (guid) return copyValues(steps, select, guid, fillings);

  const rendering = new Rendering(select);
  const GUIDTemplate = recipe.guidReadsResult ? guidOnResult(select, recipe) : rendering.guid(recipe.GUIDTemplate);
  for (const column of Object.keys(Filter ?? {})) rendering.column(column);
  for (const solver of Solvers ?? []) rendering.solver(solver);

  const templates: Record<string, string> = {};
  for (const [column, filling] of fillings) {
    if (typeof filling === 'string') templates[column] = rendering.template(filling);
  }
  const columns = originsOf(job, fillings, Solvers);
  const copies = copiesOf(job, select, fillings);
  const parsed = rendering.parsedJson();

  const read = steps.read(select);
  refuseLongNumbers(steps, read, parsed);
  const Projection = { ...templates, ...rendering.probes(), ...(copies.length && { [ROW]: token(ROW) }) };
  const rendered = steps.transform('render', 'extractrecords', read('Rows'), {
    GUIDTemplate,
    Projection,
    Filter,
    Solvers,
  });
  rendering.refuseFaults(steps, rendered);
  if (!copies.length) {
    const hasProbes = Object.keys(rendering.probes()).length > 0;
    return hasProbes ? steps.distinct(rowsOf(rendered, columns)) : rowsOf(rendered, columns);
  }
  const asRendered = [job.guidColumn, ...columns.keys()].map((column) => [column, token(column, 'Related')] as const);
  const joined = joinTask(flow, job, 'copy', [read('Rows'), rendered('Result')], {
    JoinOn: { SourceField: ROW, RelatedField: ROW },
    Projection: Object.fromEntries([...asRendered, ...copies]),
  });
  return rowsOf(joined, columns);
}

/** With nothing to render, the rows pass through the Data Mapper once. Only its join keeps nulls, so they are joined to none. */
function copyValues(steps: Steps, select: Select, guid: string, fillings: Recipe['fillings']): Rows {
  const { job, flow } = steps;
  const copies = [
    [job.guidColumn, token(select.add(guid, 'text'), 'Source')] as const,
    ...copiesOf(job, select, fillings),
  ];
  const joined = joinTask(flow, job, 'copy', [steps.read(select)('Rows')], {
    JoinOn: { SourceField: ROW },
    JoinMode: 'Unmatched',
    Projection: Object.fromEntries(copies),
  });
  return rowsOf(joined, originsOf(job, fillings));
}

function copiesOf(job: Job, select: Select, fillings: Recipe['fillings']): (readonly [string, unknown])[] {
  return [...fillings].flatMap(([column, filling]) =>
    typeof filling === 'string' ? [] : [[column, copyOf(job, select, column, filling)] as const],
  );
}

export function originsOf(
  job: Job,
  fillings: Recipe['fillings'],
  solvers: readonly string[] = [],
): Map<string, Origin> {
  const originOf = (filling: Filling): Origin => {
    if (isValue(filling)) return filling;
    if (typeof filling !== 'string') return {};
    const column = loneColumn(filling);
    return { madeBy: 'template', kind: column === undefined ? undefined : storageIn(job.source, column).kind };
  };
  return new Map([
    ...[...fillings].map(([column, filling]) => [column, originOf(filling)] as const),
    ...solvers.map((solver) => [solverTarget(solver), { madeBy: 'solver', isInexact: true }] as const),
  ]);
}

/** The join's projection for a column. */
export function copyOf(
  job: Job,
  select: Select,
  column: string,
  filling: Exclude<Filling, string>,
  scope = 'Source',
): unknown {
  if (isValue(filling)) {
    return token(select.add(forColumn(select.table, filling, job.target, column), filling.kind), scope);
  }
  return filling !== null && isText(storageIn(job.target, column).kind) ? String(filling) : filling;
}

function guidOnResult(select: Select, { GUIDTemplate, fillings }: Recipe): string {
  return withTokens(GUIDTemplate, (_scope, column) => {
    const value = fillings.get(column);
    return isValue(value) ? token(select.add(forGuid(select.engine, value), value.kind)) : '';
  });
}
