import { z } from 'zod';
import { identifier } from '../mesh/names.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { uses, type ColumnUse } from './job.ts';
import { tokensIn } from './templates.ts';

export const joinKeys = {
  RelatedEntity: identifier,
  JoinOn: z.strictObject({ SourceField: identifier, RelatedField: identifier }),
};

export function joinColumns({ SourceField, RelatedField }: z.infer<typeof joinKeys.JoinOn>): ColumnUse[] {
  return [
    ...uses('source', ['JoinOn', 'SourceField'], [SourceField]),
    ...uses('related', ['JoinOn', 'RelatedField'], [RelatedField]),
  ];
}

/** The columns in a template of a join, where `Record` stands for `recordSide`. */
export function joinedColumnsIn(text: string, recordSide: ColumnUse['side']): Pick<ColumnUse, 'side' | 'column'>[] {
  const sides: Record<string, ColumnUse['side']> = { Source: 'source', Related: 'related' };
  return tokensIn(text).map(({ scope, column }) => ({ side: sides[scope] ?? recordSide, column }));
}

/** The SQL types build the GUID from the result, where any other column is empty. */
export function guidOutsideResult(GUIDTemplate: string, result: readonly string[]): Diagnostic[] {
  return tokensIn(GUIDTemplate)
    .filter(({ column }) => !result.includes(column))
    .map(({ column }) => ({
      path: ['GUIDTemplate'],
      message: `"${column}" would be empty: the GUID is built from the result, which has ${result.join(', ')}`,
    }));
}
