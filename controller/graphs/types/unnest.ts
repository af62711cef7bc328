import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import { isText } from '../../sql/storage.ts';
import type { Diagnostic } from '../../support/diagnostic.ts';
import { originsOf } from '../copying.ts';
import { endpointKeys } from '../filter.ts';
import { textOf, type Output } from '../flow.ts';
import { commonKeys, operationType, uses, type Job } from '../job.ts';
import {
  bareColumnDiagnostics,
  equalityFilter,
  pathDiagnostics,
  projection,
  projectionColumns,
  solverColumns,
} from '../projection.ts';
import { refuseLongNumbers, Rendering } from '../rendering.ts';
import { solvers, solverTarget } from '../solvers.ts';
import { selectSorted } from '../sql/conditions.ts';
import { storageIn } from '../sql/engines.ts';
import type { Select } from '../sql/select.ts';
import { columnValue, forColumn } from '../sql/values.ts';
import type { Steps } from '../steps.ts';
import { JSON_STRING, replace } from '../tasks.ts';
import { columnsIn, guidTemplate, loneColumn, template, WHOLE_ROW } from '../templates.ts';

const ADDED_TO_PARENT = new Set(['Element', 'ElementIndex']);

/** What a lone value is rendered as when it is null or empty, and the start of the column that then says which. */
const NOTHING = '<meshops-nothing>';
const AS_GIVEN = '_mGiven';

/** The short form works only in ElementProjection. */
const expanded = (text: string): string => text.replaceAll('{~D:Element.', '{~D:Record.Element.');

const config = z.strictObject({
  ...commonKeys,
  ...endpointKeys,
  GUIDTemplate: guidTemplate(template()),
  ArrayPath: z.string().regex(/^\w+(\.\w+)*$/, 'must be a column, or a dotted path into one'),
  ElementProjection: projection(template(expanded)),
  ParentCarry: z.record(identifier, template()).optional(),
  Filter: equalityFilter.optional(),
  Solvers: solvers.optional(),
});
type Config = z.infer<typeof config>;

export const unnest = operationType({
  config,

  columns: ({ config: { GUIDTemplate, ArrayPath, ElementProjection, ParentCarry, Solvers } }) =>
    [
      ...uses('source', ['GUIDTemplate'], columnsIn(GUIDTemplate)),
      ...uses('source', ['ArrayPath'], ArrayPath.split('.', 1)),
      ...projectionColumns('ElementProjection', ElementProjection),
      ...projectionColumns('ParentCarry', ParentCarry),
      ...solverColumns(Solvers),
    ].filter(({ side, column }) => side === 'target' || !ADDED_TO_PARENT.has(column)),

  diagnostics: (job) => [
    ...bareColumnDiagnostics(job, 'ParentCarry', job.config.ParentCarry),
    ...pathDiagnostics(job, 'ParentCarry', job.config.ParentCarry),
    ...wholeRowDiagnostics(job.config),
  ],

  rows(steps, job) {
    const { Filter, Solvers = [] } = job.config;
    const select = selectSorted(job);
    const rendering = new Rendering(select, ADDED_TO_PARENT);
    const GUIDTemplate = rendering.guid(job.config.GUIDTemplate);
    for (const solver of Solvers) rendering.solver(solver);
    const templates = templatesOf(job.config);
    const rendered = Object.fromEntries([...templates].map(([column, text]) => [column, rendering.template(text)]));
    const lone = loneAddresses(job, select, templates);
    for (const [column, address] of lone) rendered[column] = `{~D:${address}:${NOTHING}~}`;
    const texts = [...lone].filter(([column]) => isText(storageIn(job.target, column).kind));
    const { ArrayPath, nulls } = selectArray(job, select);
    const parsed = [ArrayPath, ...rendering.parsedJson()];

    const read = steps.read(select);
    refuseLongNumbers(steps, read, parsed);
    const elements = steps.transform('unnest', 'unnestrecords', read('Rows'), {
      GUIDTemplate,
      ArrayPath,
      ElementProjection: { ...rendered, ...rendering.probes() },
      Filter,
      Solvers: [...Solvers, ...texts.map(([column, address]) => `${AS_GIVEN}${column} = ${address}`)],
    });
    rendering.refuseFaults(steps, elements);
    const allowed = textOf(read(`Rows[0].${nulls}`), '0');
    steps.refuse(`${textOf(elements('SkippedNoArray'))} > ${allowed}`, 'value-is-no-array');
    const json = lone.size ? withNulls(steps, elements('Result'), texts.length > 0) : elements('Result');
    return steps.distinct({ json, columns: originsOf(job, templates, Solvers) });
  },
});

function templatesOf({ ParentCarry = {}, ElementProjection }: Config): Map<string, string> {
  const ofElement = Object.entries(ElementProjection).map(([column, text]) => [column, expanded(text)] as const);
  return new Map([...Object.entries(ParentCarry), ...ofElement]);
}

function wholeRowDiagnostics(settings: Config): Diagnostic[] {
  const message = 'an Unnest cannot write the whole row as JSON. Name its columns, and {~DJ:Record.Element~}';
  return [...templatesOf(settings).values()].some((text) => text.match(WHOLE_ROW)) ? [{ path: [], message }] : [];
}

/** Gives the names of the array's JSON, and of the number of rows that have none. */
function selectArray({ source, config: settings }: Job<Config>, select: Select): { ArrayPath: string; nulls: string } {
  const [column = '', ...keys] = settings.ArrayPath.split('.');
  const json = select.engine.jsonAt(columnValue(source, column), keys);
  return {
    ArrayPath: select.add(json, 'json'),
    nulls: select.add(`SUM(CASE WHEN COALESCE(${json}, '') IN ('', 'null') THEN 1 ELSE 0 END) OVER ()`, 'bigint'),
  };
}

/** For each target column that is to keep its nulls, the address of its value. */
function loneAddresses(job: Job<Config>, select: Select, templates: ReadonlyMap<string, string>): Map<string, string> {
  const solved = new Set(job.config.Solvers?.map(solverTarget));
  const addresses = new Map<string, string>();
  for (const [column, text] of job.keepNulls ? templates : []) {
    const ofElement = /^\{~D:(Record\.Element(?:\.\w+)*)~\}$/.exec(text)?.[1];
    const ofParent = loneColumn(text);
    if (solved.has(column)) continue;
    if (ofElement) addresses.set(column, ofElement);
    else if (ofParent !== undefined && !ADDED_TO_PARENT.has(ofParent)) {
      const value = columnValue(job.source, ofParent);
      addresses.set(column, `Record.${select.add(forColumn(job.source, value, job.target, column), value.kind)}`);
    }
  }
  return addresses;
}

/** A template gives its fallback for null, for empty text and for the word "undefined". A solver tells them apart. */
function withNulls({ flow }: Steps, rows: Output, hasTexts: boolean): Output {
  const others = String.raw`(?:,"\w+":(?:${JSON_STRING}|[^",}]+))*?`;
  const wasText = String.raw`"(\w+)":"${NOTHING}"(?=${others},"${AS_GIVEN}\1":("(?:undefined)?"))`;
  const restored = hasTexts ? replace(flow, 'empty-text', rows, wasText, '"$1":$2') : rows;
  return replace(flow, 'nulls', restored, `:"${NOTHING}"`, ':null');
}
