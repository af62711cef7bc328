import { fileDiagnostics, targetFileDiagnostics } from '../../connectors/files/spec.ts';
import { asCollection, asFile, asQuery, asTable } from '../../connectors/specs.ts';
import { dependsOnOtherRows } from '../../rows/transformers/index.ts';
import { hasFilter, unusedBinds } from '../../sql/query.ts';
import { repeats } from '../../support/collections.ts';
import { diagnosticsIf, under, type Diagnostic } from '../../support/diagnostic.ts';
import { collectionDiagnostics } from './collection-diagnostics.ts';
import { named } from './naming.ts';
import { copiesOtherColumns, createsTarget, deletesRows, isDirect, type FieldSpec, type SyncSpec } from './schema.ts';

export const NO_KEY = 'needs a field with key: true. Only a mirror of a whole table can do without';

export function needsKey({ mode, target, incremental }: SyncSpec): boolean {
  if (asCollection(target)) return true;
  return mode !== 'mirror' || incremental !== undefined || Boolean(asTable(target)?.where?.length);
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
    [field.mask && source === undefined, ['mask'], 'goes only with source'],
    [field.mask === 'redact' && key, ['mask'], 'redact would give every row the same key. Use hash'],
    [key && tuned !== undefined, ['key'], 'a key takes no ignore, compare or triggerUpdate'],
    [field.format && type !== 'date' && type !== 'datetime', ['format'], 'goes only with type date or datetime'],
    [(precision ?? scale) !== undefined && type !== 'decimal', ['type'], 'must be decimal, with precision or scale'],
    [Number(scale) > Number(precision), ['scale'], 'cannot be more than precision'],
  );
}

function isFiltered({ source, sourceTransformers }: SyncSpec): boolean {
  if (sourceTransformers.some(({ transformer }) => transformer === 'frames.filter')) return true;
  if (Object.keys(asCollection(source)?.filter ?? {}).length) return true;
  const { where = [] } = asTable(source) ?? {};
  return hasFilter(asQuery(source)?.query ?? '') || where.some(({ column }) => column !== 'Deleted');
}

/** What is wrong with a Mapping, whatever its tables are like. */
export function specDiagnostics(spec: SyncSpec): Diagnostic[] {
  const { source, target, mode, fields, incremental } = spec;
  const isMasked = (name: string): boolean => fields.some((field) => field.mask && field.source === name);
  const isHidden = (name: string): boolean => isMasked(name) || (spec.excludeColumns ?? []).includes(name);
  const table = asTable(target);
  const query = asQuery(source);
  const owned = table ? table.where : [];
  const targets = fields.map((field) => named(field, spec).target);
  const keyless = !fields.some(({ key }) => key);
  const mayFindKey = asTable(source) ?? asCollection(source) ?? (table && !table.create);
  return [
    ...fields.flatMap((field, index) => under(['fields', index], fieldDiagnostics(field))),
    ...fields.flatMap(({ source: name = '', mask, lookup }, index) =>
      diagnosticsIf(
        [
          fields.some((other) => other.source === name && other.mask && other.mask !== mask),
          ['fields', index],
          `another field masks ${name}, so this one needs the same mask`,
        ],
        [
          Object.values(lookup?.match ?? {}).some(isMasked),
          ['fields', index, 'lookup', 'match'],
          'cannot match a masked column',
        ],
      ),
    ),
    ...repeats(targets)
      .filter((index) => targets[index])
      .map((index) => ({
        path: ['fields', index],
        message: `another field has the target "${String(targets[index])}"`,
      })),
    ...Object.entries({ source, target }).flatMap(([side, one]) => {
      const file = asFile(one);
      return file ? under([side], fileDiagnostics(file)) : [];
    }),
    ...(query ? unusedBinds(query.query, query.binds) : []).map((name) => ({
      path: ['source', 'binds', name],
      message: `the query has no :${name}, outside quotes and comments`,
    })),
    ...collectionDiagnostics(spec, isFiltered(spec)),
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
        deletesRows(spec) && !owned && isFiltered(spec),
        ['target'],
        'a mirror of a filtered source would delete every other row of the target. ' +
          'Say which rows are its own with target.where, or write where: [] if all are',
      ],
      [
        createsTarget(spec) && !isDirect(spec),
        ['target', 'create'],
        'cannot tell the columns that insertion or destination transformers stand for. Declare the table in a Schema',
      ],
      [table?.meadowColumns !== undefined && !table.create, ['target', 'meadowColumns'], 'goes only with create'],
      [mode === 'history' && !isDirect(spec), ['mode'], 'history goes with no insertion or destination transformers'],
      [incremental && !asTable(source), ['incremental'], 'needs a table or a view for its source'],
      [
        incremental && dependsOnOtherRows(spec.sourceTransformers),
        ['incremental'],
        'cannot go with a transformer that looks at other rows',
      ],
      [
        incremental && isHidden(incremental.column),
        ['incremental', 'column'],
        'cannot be masked or excluded, as the target keeps its newest value',
      ],
      [!deletesRows(spec) && spec.deletionTransformers.length, ['deletionTransformers'], 'only a mirror deletes'],
    ),
    ...under(['target'], targetFileDiagnostics(asFile(target), asFile(source))),
  ];
}
