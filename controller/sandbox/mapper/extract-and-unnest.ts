import { z } from 'zod';
import { action } from '../built-in-beacon.ts';
import { render, valueAt } from '../template.ts';
import { isRow, mapValues, needsRealMesh, orJson, Row, textOf } from '../values.ts';
import { guidColumn, Identity, Records, result } from './transform-settings.ts';

const Projecting = Identity.extend({ Filter: Row.catch({}), Solvers: z.array(z.unknown()).catch([]) });
type Projecting = z.infer<typeof Projecting>;

/** The one solver that runs here is the one that meshops itself adds, to tell empty text from null. */
function parseCopy(solver: unknown): { target: string; address: string } {
  const [, target, address] = /^(\w+) = Record\.([\w.]+)$/.exec(textOf(solver)) ?? [];
  if (!target || !address) throw needsRealMesh('A solver');
  return { target, address };
}

/** Filters on `subject`, then renders each `record`. Every value comes out as text. */
function project(config: Projecting, templates: Row, inputs: { subject: unknown; record: Row }[]): Row {
  const copies = config.Solvers.map(parseCopy);
  const kept = inputs.filter(({ subject }) =>
    Object.entries(config.Filter).every(
      ([key, wanted]) => textOf(isRow(subject) ? subject[key] : undefined) === textOf(wanted),
    ),
  );
  const FilteredOutCount = inputs.length - kept.length;
  if (Object.values(templates).includes(null))
    return {
      ...result([]),
      FilteredOutCount,
      Errors: kept.map((_, Index) => ({ Index, Error: 'A template is null.' })),
    };
  const all = { [guidColumn(config, 'Record')]: config.GUIDTemplate, ...templates };
  const rows = kept.map(({ record }) => ({
    ...mapValues(all, (text) => (typeof text === 'string' ? render(text, record) : '')),
    ...Object.fromEntries(copies.map(({ target, address }) => [target, valueAt(record, address)])),
  }));
  return { ...result(rows), FilteredOutCount, Errors: [] };
}

const Extract = Projecting.extend({ Projection: Row.catch({}) });

export const extractRecords = action(
  z.object({ Records, OperationConfiguration: orJson(Extract) }),
  ({ Records: rows, OperationConfiguration: config }) =>
    project(
      config,
      config.Projection,
      rows.map((record) => ({ subject: record, record })),
    ),
);

const Unnest = Projecting.extend({
  ArrayPath: z.string().min(1),
  ElementProjection: Row.catch({}),
  ParentCarry: Row.catch({}),
});
const Elements = orJson(z.array(z.unknown()));

export const unnestRecords = action(
  z.object({ Records, OperationConfiguration: orJson(Unnest) }),
  ({ Records: parents, OperationConfiguration: config }) => {
    const arrays = parents.map((parent) => Elements.safeParse(valueAt(parent, config.ArrayPath)).data);
    const inputs = arrays.flatMap((elements = [], at) =>
      elements.map((Element, ElementIndex) => ({
        subject: Element,
        record: { ...parents[at], Element, ElementIndex },
      })),
    );
    const ofElement = mapValues(config.ElementProjection, (text) =>
      typeof text === 'string' ? text.replaceAll('{~D:Element.', '{~D:Record.Element.') : text,
    );
    const outputs = project(config, { ...config.ParentCarry, ...ofElement }, inputs);
    return { ...outputs, ElementCount: outputs.RecordCount, SkippedNoArray: arrays.filter((array) => !array).length };
  },
);
