import { z } from 'zod';
import { copyRows, type Filling } from '../copying.ts';
import { endpointKeys } from '../filter.ts';
import { commonKeys, operationType, uses, type Job } from '../job.ts';
import {
  bareColumnDiagnostics,
  equalityFilter,
  pathDiagnostics,
  projection,
  projectionColumns,
  solverColumns,
} from '../projection.ts';
import { integerKey } from '../rendering.ts';
import { solvers, solverTarget } from '../solvers.ts';
import { selectSorted } from '../sql/conditions.ts';
import { columnValue } from '../sql/values.ts';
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

export const extraction = operationType({
  config: extractionConfig,

  columns: ({ config: { GUIDTemplate, Projection, Filter = {}, Solvers } }) => [
    ...uses('source', ['GUIDTemplate'], columnsIn(GUIDTemplate)),
    ...uses('source', ['Filter'], Object.keys(Filter)),
    ...projectionColumns('Projection', Projection),
    ...solverColumns(Solvers),
  ],

  diagnostics: (job) => [
    ...bareColumnDiagnostics(job, 'Projection', job.config.Projection),
    ...pathDiagnostics(job, 'Projection', job.config.Projection),
  ],

  rowKey: guidKey,

  rows(steps, job) {
    const { GUIDTemplate, Filter, Solvers } = job.config;
    const rows = copyRows(steps, selectSorted(job), { GUIDTemplate, fillings: fillingsOf(job), Filter, Solvers });
    // A solver can leave its column out, and an update would then keep the old value.
    return guidKey(job) && !Solvers?.length ? rows : steps.distinct(rows);
  },
});

/** The source's key, if it is an integer and all that the GUID is made from. */
export function guidKey({ source, config }: Job): string | undefined {
  return integerKey(source, soleColumn(config.GUIDTemplate));
}

/** A template that is just a column keeps its nulls and type. */
function fillingsOf({ source, config, keepNulls }: Job<Config>): Map<string, Filling> {
  const solved = new Set(config.Solvers?.map(solverTarget));
  return new Map(
    Object.entries(config.Projection).map(([column, text]) => {
      const copied = keepNulls && !solved.has(column) ? loneColumn(text) : undefined;
      return [column, copied === undefined ? text : columnValue(source, copied)];
    }),
  );
}
