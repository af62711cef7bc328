import { z } from 'zod';
import { action } from '../built-in-beacon.ts';
import { fillColumns, loneToken, underscored } from '../template.ts';
import { groupBy, isNil, mapValues, orJson, positive, Row, Text, textOf } from '../values.ts';
import { guidColumn, Identity, Records, result } from './transform-settings.ts';

const Field = z.string().min(1).catch('ID');

const Intersect = Identity.extend({
  JoinOn: z.object({ SourceField: Field, RelatedField: Field }).catch({ SourceField: 'ID', RelatedField: 'ID' }),
  JoinMode: z.enum(['Inner', 'LeftOuter', 'Unmatched']).default('Inner'),
  OrderBy: z.array(z.object({ Field: Text, Direction: Text })).catch([]),
  Limit: positive(Infinity),
  Projection: Row.catch({}),
}).refine(
  ({ JoinMode, GUIDTemplate }) => JoinMode !== 'Unmatched' || !GUIDTemplate.includes('{~D:Related.'),
  'Unmatched rows have no related side to build a GUID from',
);
type Intersect = z.infer<typeof Intersect>;

export const intersectRecords = action(
  z.object({ SourceRecords: Records, RelatedRecords: Records, OperationConfiguration: orJson(Intersect) }),
  ({ SourceRecords, RelatedRecords, OperationConfiguration: config }) => {
    const {
      JoinMode,
      JoinOn: { SourceField, RelatedField },
    } = config;
    // Rows without a key are dropped in every mode, LeftOuter included.
    const sources = SourceRecords.filter((row) => isKey(row[SourceField]));
    const related = RelatedRecords.filter((row) => isKey(row[RelatedField])).sort((a, b) => compare(config, a, b));
    const index = groupBy(related, (row) => textOf(row[RelatedField]));
    const matched = sources.filter((row) => index.has(textOf(row[SourceField]))).length;

    const rows = sources.flatMap((source) => {
      const matches = index.get(textOf(source[SourceField]));
      if (!matches) return JoinMode === 'Inner' ? [] : [project(config, source)];
      return JoinMode === 'Unmatched' ? [] : matches.slice(0, config.Limit).map((row) => project(config, source, row));
    });
    return {
      ...result(rows),
      MatchedSourceCount: matched,
      UnmatchedSourceCount: SourceRecords.length - matched,
      EmittedUnmatchedCount: JoinMode === 'Inner' ? 0 : sources.length - matched,
      UnkeyedSourceCount: SourceRecords.length - sources.length,
      UnkeyedRelatedCount: RelatedRecords.length - related.length,
      JoinMode,
    };
  },
);

const isKey = (value: unknown): boolean => textOf(value ?? '').trim() !== '';

/** Nulls count as the greatest value. Two strings compare as text, even numeric ones. */
function compare({ OrderBy }: Intersect, first: Row, second: Row): number {
  for (const { Field: field, Direction } of OrderBy) {
    const [a, b] = [first[field], second[field]];
    if (a === b) continue;
    const before =
      !isNil(a) && (isNil(b) || (typeof a === 'string' && typeof b === 'string' ? a < b : Number(a) < Number(b)));
    return before === (Direction.toUpperCase() === 'DESC') ? 1 : -1;
  }
  return 0;
}

/** A lone token or a bare column name keeps the value's type. Other text is written out as it is, tokens and all. */
function project(config: Intersect, source: Row, related?: Row): Row {
  const merged = { ...related, ...source };
  const scopes: Record<string, Row> = { Source: source, Related: related ?? {}, Record: merged };
  const row = mapValues(config.Projection, (template) => {
    if (typeof template !== 'string') return template;
    const token = loneToken(template);
    if (token) return scopes[token.scope]?.[token.column];
    return Object.hasOwn(merged, template) ? merged[template] : template;
  });
  if (config.GUIDTemplate)
    row[guidColumn(config, 'Intersection')] = fillColumns(config.GUIDTemplate, scopes, underscored);
  if (config.JoinMode === 'LeftOuter') row._Matched = related !== undefined;
  return row;
}
