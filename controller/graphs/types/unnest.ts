import { z } from 'zod';
import { endpointKeys } from '../filter.ts';
import { checkGuids, distinct, pull, write } from '../in-memory.ts';
import { columnOf, commonKeys, identifier, operationType, uses } from '../job.ts';
import {
  bareColumnFlaws,
  checkRendering,
  equalityFilter,
  projection,
  projectionColumns,
  solverColumns,
} from '../projection.ts';
import { solvers, solverTarget } from '../solvers.ts';
import { transform } from '../tasks.ts';
import { columnsIn, guidTemplate, template } from '../templates.ts';

const ADDED_TO_PARENT = new Set(['Element', 'ElementIndex']);

export const unnest = operationType({
  config: z.strictObject({
    ...commonKeys,
    ...endpointKeys,
    GUIDTemplate: guidTemplate(template()),
    ArrayPath: z.string().regex(/^\w+(\.\w+)*$/, 'must be a column, or a dotted path into one'),
    // The short form works only here.
    ElementProjection: projection(template((text) => text.replaceAll('{~D:Element.', '{~D:Record.Element.'))),
    ParentCarry: z.record(identifier, template()).optional(),
    Filter: equalityFilter.optional(),
    Solvers: solvers.optional(),
  }),

  columns: ({ GUIDTemplate, ArrayPath, ElementProjection, ParentCarry, Solvers }) =>
    [
      ...uses('source', ['GUIDTemplate'], columnsIn(GUIDTemplate)),
      ...uses('source', ['ArrayPath'], ArrayPath.split('.', 1)),
      ...projectionColumns('ElementProjection', ElementProjection),
      ...projectionColumns('ParentCarry', ParentCarry),
      ...solverColumns(Solvers),
    ].filter(({ side, column }) => side === 'target' || !ADDED_TO_PARENT.has(column)),

  flaws(job) {
    const [column, ...inside] = job.config.ArrayPath.split('.');
    const type = columnOf(job.source, column)?.type ?? 'json';
    const message = `${String(column)} holds text, and JSON text is parsed only at the end of the path: no row would match`;
    return [
      ...bareColumnFlaws(job, 'ParentCarry', job.config.ParentCarry),
      ...(inside.length && type !== 'json' ? [{ path: ['ArrayPath'], message }] : []),
    ];
  },

  build(flow, job) {
    const { GUIDTemplate, ArrayPath, ElementProjection, ParentCarry, Filter, Solvers } = job.config;
    const templates = { ...ParentCarry, ...ElementProjection };
    const pulled = pull(flow, job, 'source', Boolean(Solvers?.length));
    const config = { GUIDTemplate, ArrayPath, ElementProjection, ParentCarry, Filter, Solvers };
    const elements = transform(flow, job, 'unnest', 'unnestrecords', pulled, config);
    checkRendering(flow, elements, [GUIDTemplate, ...Object.values(templates)], Solvers);
    const columns = new Set([...Object.keys(templates), ...(Solvers ?? []).map(solverTarget)]);
    const rows = distinct(flow, job, elements, [...columns]);
    checkGuids(flow, job, rows);
    write(flow, job, rows);
  },
});
