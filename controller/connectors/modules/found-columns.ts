import { liveColumn } from '../../sql/columns.ts';
import type { Heading } from '../source.ts';
import type { FieldType } from './contract.ts';
import type { FoundColumn } from './loader.ts';
import type { ValueKind } from './row-text.ts';

/** A module's columns are described as those of this database, whose types the others know how to hold. */
const DESCRIBED_AS = 'PostgreSQL';

interface Holder {
  kinds: readonly ValueKind[];
  type: FieldType;
  /** Where it holds all later values of these kinds too. Otherwise a new column is sized by the values that there are. */
  column?: Omit<Parameters<typeof liveColumn>[0], 'name'>;
}

const plain = (native: string): Holder['column'] => ({ native, declared: native });

/** The first that holds all the kinds of a column's values says what it is. */
const HOLDERS: readonly Holder[] = [
  { kinds: ['text'], type: 'string' },
  { kinds: ['boolean'], type: 'boolean' },
  { kinds: ['json'], type: 'json' },
  { kinds: ['int32'], type: 'bigint', column: plain('integer') },
  { kinds: ['int32', 'int53', 'int64'], type: 'bigint', column: plain('bigint') },
  { kinds: ['int32', 'int53', 'int64', 'hugeInteger'], type: 'bigint' },
  { kinds: ['int32', 'int53', 'float'], type: 'decimal', column: plain('double precision') },
  { kinds: ['int32', 'int53', 'int64', 'hugeInteger', 'float', 'decimal'], type: 'decimal' },
  {
    kinds: ['date'],
    type: 'datetime',
    column: { native: 'timestamp with time zone', declared: 'timestamp(3) with time zone', fraction: 3 },
  },
];

/** It has no type where the values have none in common, or there are no values. */
export function headingOf({ name, kinds }: FoundColumn): Heading {
  const { type, column } =
    HOLDERS.find((holder) => kinds.length && kinds.every((kind) => holder.kinds.includes(kind))) ?? {};
  if (!column) return { name, type };
  return { name, type, declared: { column: liveColumn({ name, ...column }), engine: DESCRIBED_AS, isInferred: true } };
}
