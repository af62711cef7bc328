import { z } from 'zod';
import { endpointKeys, sortColumns } from '../filter.ts';
import { valueOf, type Flow, type Task } from '../flow.ts';
import { checkGuids, distinct, hasLongGuids, pull, write } from '../in-memory.ts';
import { columnOf, commonKeys, holdsText, IDENTIFIER, isKey, operationType, uses, type Job } from '../job.ts';
import {
  bareColumnFlaws,
  checkRendering,
  equalityFilter,
  projection,
  projectionColumns,
  solverColumns,
} from '../projection.ts';
import { solvers, solverTarget } from '../solvers.ts';
import { transform, transformTask } from '../tasks.ts';
import { columnsIn, guidTemplate, loneColumn, soleColumn, template } from '../templates.ts';

export const extractionConfig = z.strictObject({
  ...commonKeys,
  ...endpointKeys,
  GUIDTemplate: guidTemplate(template()),
  Projection: projection(template()),
  Filter: equalityFilter.optional(),
  Solvers: solvers.optional(),
});
type Config = z.infer<typeof extractionConfig>;

const ROW_KEY = '_meshopsRow';

export const extraction = operationType({
  config: extractionConfig,

  columns: ({ GUIDTemplate, Projection, Filter = {}, Solvers }) => [
    ...uses('source', ['GUIDTemplate'], columnsIn(GUIDTemplate)),
    ...uses('source', ['Filter'], Object.keys(Filter)),
    ...projectionColumns('Projection', Projection),
    ...solverColumns(Solvers),
  ],

  flaws(job) {
    const numbers = [...copiedColumns(job)].filter((pair) => spoilsNumbers(job, ...pair));
    const flaws = [
      ...bareColumnFlaws(job, 'Projection', job.config.Projection),
      ...numbers.map(([target, source]) => ({
        path: ['Projection', target],
        message: `SQLite would store 5 as "5.0" in this text column. Make it numeric, or write "{~D:Record.${source}:~}" for text`,
      })),
    ];
    if (rowKey(job) || !copiedColumns(job).size) return flaws;
    const message =
      `${job.source.table} has no single primary key, which keeping nulls and types needs. ` +
      'Set SortField to a unique column, or say nulls: emptyText';
    return [...flaws, { path: [], message }];
  },

  build(flow, job) {
    const { GUIDTemplate, Projection, Filter, Solvers = [] } = job.config;
    const columns = [...new Set([...Object.keys(Projection), ...Solvers.map(solverTarget)])];
    const copied = copiedColumns(job);
    const rendered = Object.fromEntries(Object.entries(Projection).filter(([column]) => !copied.has(column)));
    if (copied.size) rendered[ROW_KEY] = `{~D:Record.${String(rowKey(job))}~}`;

    const pulled = pull(flow, job, 'source', Solvers.length > 0);
    const config = { GUIDTemplate, Projection: rendered, Filter, Solvers: job.config.Solvers };
    let rows = transform(flow, job, 'extract', 'extractrecords', pulled, config);
    checkRendering(flow, rows, [GUIDTemplate, ...Object.values(rendered)], Solvers);
    if (copied.size) rows = copyColumns(flow, job, { pulled, rendered: rows, columns, copied });

    // A GUID that is the source's key, with enough text around it, is sound whatever the rows hold.
    if (!isKey(job.source, soleColumn(GUIDTemplate)) || !hasLongGuids(job)) {
      rows = distinct(flow, job, rows, columns);
      checkGuids(flow, job, rows);
    }
    write(flow, job, rows);
  },
});

/** Target column to source column, for those that are just a column and so keep their nulls and type. */
function copiedColumns(job: Job<Config>): Map<string, string> {
  const { config, keepNulls } = job;
  const solved = new Set(config.Solvers?.map(solverTarget));
  return new Map(
    Object.entries(keepNulls ? config.Projection : {}).flatMap(([target, text]) => {
      const source = loneColumn(text);
      if (source === undefined || solved.has(target)) return [];
      // Rendering loses nothing of a number that is never null, and is to be text anyway.
      const { nullable = true, primaryKey } = columnOf(job.source, source) ?? {};
      return spoilsNumbers(job, target, source) && (primaryKey === true || !nullable)
        ? []
        : [[target, source] as const];
    }),
  );
}

/** A beacon binds every number to SQLite as a float. */
function spoilsNumbers(job: Job<Config>, target: string, source: string): boolean {
  return (
    job.target.engine === 'SQLite' && holdsText(job.target, target) && columnOf(job.source, source)?.type === 'integer'
  );
}

function rowKey({ source, config }: Job<Config>): string | undefined {
  return [source.key, sortColumns(config)].find((columns) => columns.length === 1)?.[0];
}

/** Templates render everything as text, but a join copies values as they are: so join the rows to their renderings. */
function copyColumns(
  flow: Flow,
  job: Job<Config>,
  parts: { pulled: Task; rendered: Task; columns: readonly string[]; copied: ReadonlyMap<string, string> },
): Task {
  const origin = (column: string): string => {
    const source = parts.copied.get(column);
    if (source === undefined) return `{~D:Related.${column}~}`;
    return IDENTIFIER.test(source) ? `{~D:Source.${source}~}` : source;
  };
  const joined = transformTask(flow, job, 'copy-columns', 'intersectrecords', {
    SourceRecords: valueOf(parts.pulled('Result')),
    RelatedRecords: valueOf(parts.rendered('Result')),
    OperationConfiguration: {
      JoinOn: { SourceField: rowKey(job), RelatedField: ROW_KEY },
      Projection: Object.fromEntries([job.guidColumn, ...parts.columns].map((column) => [column, origin(column)])),
    },
  });
  // Only a whole number is sure to come through unchanged, once each.
  const keyType = columnOf(job.source, rowKey(job))?.type ?? 'integer';
  if (!isKey(job.source, rowKey(job)) || !/^(integer|bigint)$/.test(keyType)) {
    flow.require([joined('RecordCount'), '==', valueOf(parts.rendered('RecordCount'))], 'row-key-is-not-unique');
  }
  return joined;
}
