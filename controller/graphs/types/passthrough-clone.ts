import { z } from 'zod';
import { DIALECTS } from '../../sql/dialects.ts';
import { quote } from '../../sql/literals.ts';
import { isAuditColumn, isMeadowTable } from '../../sql/soft-delete.ts';
import { copyRows, type Filling } from '../copying.ts';
import { endpointKeys } from '../filter.ts';
import { commonKeys, hasColumn, operationType, refused, uses, type CommonConfig, type Job } from '../job.ts';
import { pathDiagnostics, projection, projectionColumns } from '../projection.ts';
import { filtersOnDeleted, selectSorted } from '../sql/conditions.ts';
import { columnValue } from '../sql/values.ts';
import { columnsIn, guidTemplate, loneColumn, template, token } from '../templates.ts';
import { guidKey } from './extraction.ts';

type Projection = Record<string, string | number | boolean | null>;

export const passthroughClone = operationType({
  streams: true,
  pages: true,
  config: z.strictObject({
    ...commonKeys,
    ...endpointKeys,
    GUIDTemplate: guidTemplate(template()),
    Projection: projection(z.union([template(), z.number(), z.boolean(), z.null()])).optional(),
    Filter: refused('a PassthroughClone ignores Filter. Use FilterExpression'),
    Solvers: refused('a PassthroughClone ignores Solvers. Use type Extraction'),
    ChunkSize: refused('the Data Mapper does not pass ChunkSize on'),
    WriteConcurrency: refused('the Data Mapper ignores WriteConcurrency'),
  }),

  columns(job) {
    const written = Object.entries(projectionOf(job)).filter(
      ([column]) => job.config.Projection ?? hasColumn(job.target, column),
    );
    return [
      ...uses('source', ['GUIDTemplate'], columnsIn(job.config.GUIDTemplate)),
      ...projectionColumns('Projection', Object.fromEntries(written)),
    ];
  },

  diagnostics(job) {
    if (job.config.Projection) return pathDiagnostics(job, 'Projection', job.config.Projection);
    const lacking = job.target.columns ? wholeRow(job).filter((column) => !hasColumn(job.target, column)) : [];
    const message = `${job.target.table} lacks ${lacking.join(', ')}. Add them, or list the columns in a Projection`;
    return lacking.length ? [{ path: [], message }] : [];
  },

  rowKey: guidKey,

  rows(steps, job) {
    const fillings = Object.entries(projectionOf(job)).map(([column, value]): [string, Filling] => {
      const copied = typeof value === 'string' ? loneColumn(value) : undefined;
      return [column, copied === undefined ? value : columnValue(job.source, copied)];
    });
    const select = selectSorted(job);
    const { engine, table } = job.source;
    // The catalog, by which the columns were chosen, hides those that the user may not read.
    const probe = job.config.Projection ? undefined : DIALECTS[engine]?.catalog.wholeRowsProbe;
    if (probe) select.where.push(`NOT EXISTS (${probe([quote(engine, table)])})`);
    return copyRows(steps, select, { GUIDTemplate: job.config.GUIDTemplate, fillings: new Map(fillings) });
  },
});

/** Here a bare word is the column of that name, if there is one. */
function projectionOf(job: Job<CommonConfig & { Projection?: Projection }>): Projection {
  const given = job.config.Projection ?? Object.fromEntries(wholeRow(job).map((column) => [column, column]));
  return Object.fromEntries(
    Object.entries(given).map(([column, value]) => [
      column,
      typeof value === 'string' && hasColumn(job.source, value) ? token(value) : value,
    ]),
  );
}

/**
 * What is cloned when there is no Projection. The target's own id is left out, as sending it would overwrite whichever
 * row has that id; so are the source's id and GUID, where the target has no place for them. One of Meadow's tables has
 * stamps of its own, but a row that is cloned although it is deleted needs its flag.
 */
function wholeRow(job: Job): string[] {
  const { source, target, guidColumn } = job;
  const identity = source.key.flatMap((key) => [key, `GU${key}`]);
  const needsFlag = filtersOnDeleted(job) || job.allowDeletedRows;
  const isStamp = (name: string): boolean =>
    isMeadowTable(source.columns ?? []) && isAuditColumn(name) && !(name === 'Deleted' && needsFlag);
  return (source.columns ?? [])
    .map(({ name }) => name)
    .filter((name) => name !== guidColumn && !target.key.includes(name) && !isStamp(name))
    .filter((name) => hasColumn(target, name) || !identity.includes(name));
}
