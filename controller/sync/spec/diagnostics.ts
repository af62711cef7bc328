import { hasFilter, unusedBinds } from '../../sql/query.ts';
import { repeats } from '../../support/collections.ts';
import { diagnosticsIf, under, type Diagnostic } from '../../support/diagnostic.ts';
import { named } from './naming.ts';
import { copiesOtherColumns, createsTarget, isDirect, type FieldSpec, type SyncSpec } from './schema.ts';

export const NO_KEY = 'needs a field with key: true. Only a mirror of a whole table can do without';

export function needsKey({ mode, target }: SyncSpec): boolean {
  return mode !== 'mirror' || ('table' in target && Boolean(target.where?.length));
}

function fieldDiagnostics(field: FieldSpec): Diagnostic[] {
  const { source, value, expression, lookup, target, key, type, precision, scale } = field;
  const origins = [source, value, expression, lookup].filter((origin) => origin !== undefined).length;
  const tuned = field.ignore ?? field.compare ?? field.triggerUpdate;
  return diagnosticsIf(
    [
      origins !== 1,
      [],
      'needs exactly one of source, value, expression and lookup. For null, write expression: "null"',
    ],
    [origins === 1 && !source && !target, ['target'], 'is required'],
    [key && tuned !== undefined, ['key'], 'a key takes no ignore, compare or triggerUpdate'],
    [field.format && type !== 'date' && type !== 'datetime', ['format'], 'goes only with type date or datetime'],
    [(precision ?? scale) !== undefined && type !== 'decimal', ['type'], 'must be decimal, with precision or scale'],
    [Number(scale) > Number(precision), ['scale'], 'cannot be more than precision'],
  );
}

function isFiltered({ source, sourceTransformers }: SyncSpec): boolean {
  if (sourceTransformers.some(({ transformer }) => transformer === 'frames.filter')) return true;
  return 'query' in source
    ? hasFilter(source.query)
    : 'table' in source && (source.where ?? []).some(({ column }) => column !== 'Deleted');
}

/** What is wrong with a Mapping, whatever its tables are like. */
export function specDiagnostics(spec: SyncSpec): Diagnostic[] {
  const { source, target, mode, fields } = spec;
  const owned = 'table' in target ? target.where : [];
  const targets = fields.map((field) => named(field, spec).target);
  const keyless = !fields.some(({ key }) => key);
  const mayFindKey = 'table' in source || ('table' in target && !target.create);
  const sides = Object.entries({ source, target }).flatMap(([side, one]) => ('file' in one ? [{ side, ...one }] : []));
  return [
    ...fields.flatMap((field, index) => under(['fields', index], fieldDiagnostics(field))),
    ...repeats(targets)
      .filter((index) => targets[index])
      .map((index) => ({
        path: ['fields', index],
        message: `another field has the target "${String(targets[index])}"`,
      })),
    ...sides.flatMap(({ side, file, sheet, delimiter }) =>
      diagnosticsIf(
        [sheet && !/xlsx$/i.test(file), [side, 'sheet'], 'goes only with an xlsx file'],
        [delimiter && /xlsx$/i.test(file), [side, 'delimiter'], 'does not go with an xlsx file'],
      ),
    ),
    ...('query' in source ? unusedBinds(source.query, source.binds) : []).map((name) => ({
      path: ['source', 'binds', name],
      message: `the query has no :${name}, outside quotes and comments`,
    })),
    ...(owned ?? []).flatMap(({ op }, index) =>
      diagnosticsIf([
        op.endsWith('like'),
        ['target', 'where', index, 'op'],
        "cannot be used to say which rows are a Mapping's",
      ]),
    ),
    ...diagnosticsIf(
      [keyless && needsKey(spec) && !mayFindKey, ['fields'], NO_KEY],
      [spec.excludeColumns && !copiesOtherColumns(spec), ['excludeColumns'], 'goes only with copyOtherColumns'],
      [
        spec.maxRejectPercent !== undefined && !spec.continueOnError,
        ['maxRejectPercent'],
        'goes only with continueOnError',
      ],
      [
        mode === 'mirror' && !owned && isFiltered(spec),
        ['target'],
        'a mirror of a filtered source would delete every other row of the target. ' +
          'Say which rows are its own with target.where, or write where: [] if all are',
      ],
      [
        createsTarget(spec) && !isDirect(spec),
        ['target', 'create'],
        'cannot tell the columns that insertion or destination transformers stand for. Declare the table in a Schema',
      ],
      [mode !== 'mirror' && spec.deletionTransformers.length, ['deletionTransformers'], 'only a mirror deletes'],
      ['file' in source && 'file' in target && source.file === target.file, ['target', 'file'], 'is also the source'],
    ),
  ];
}
