import { z } from 'zod';
import { convert, identityOf } from '../convert.ts';
import { KeyIndex } from '../key-index.ts';
import { cellOf, inColumn, isNumber, plainOf, storedIn, textOf, valueFrom, type Row, type Value } from '../value.ts';
import { follower, jsonPath } from './json-path.ts';
import { column, columns, listIn, scalar, setting, transformer } from './transformer.ts';

const pairs = z.array(z.strictObject({ from: column, to: column })).min(1);

/** As text, since a file has no types. Numbers are compared by value, and a database's 1 and 0 pass for true and false. */
function isEqual(value: Value, wanted: Value): boolean {
  if (value === null || wanted === null) return value === wanted;
  if (isNumber(value) && typeof wanted !== 'string')
    return identityOf([value]) === identityOf([typeof wanted === 'boolean' ? Number(wanted) : wanted]);
  return textOf(value) === textOf(wanted);
}

function isTrue(row: Row, name: string): boolean {
  try {
    return convert(cellOf(row, name), 'boolean') === 'true';
  } catch (error) {
    throw inColumn(name, error);
  }
}

export const FRAMES = {
  'frames.filter': transformer(
    z.strictObject({ filter: z.record(column, scalar), reverse: z.boolean().default(false) }),
    ({ filter, reverse }) => {
      const tests = Object.entries(filter).map(([name, wanted]) => [name, valueFrom(wanted)] as const);
      return (row) => (tests.every(([name, wanted]) => isEqual(cellOf(row, name), wanted) !== reverse) ? [row] : []);
    },
  ),

  'frames.conditional': transformer(
    z.strictObject({
      conditionField: column,
      ifTrue: scalar.default(null),
      ifFalse: scalar.default(null),
      targetField: column.optional(),
    }),
    ({ conditionField, ifTrue, ifFalse, targetField = conditionField }) =>
      setting(targetField, (row) => valueFrom(isTrue(row, conditionField) ? ifTrue : ifFalse)),
  ),

  'frames.rename_columns': transformer(
    z.strictObject({ columns: z.union([pairs, z.record(column, column)]) }),
    ({ columns }) => {
      const names = new Map(
        Array.isArray(columns) ? columns.map(({ from, to }) => [from, to]) : Object.entries(columns),
      );
      return (row) => {
        for (const name of names.keys()) cellOf(row, name);
        const renamed = new Map([...row].map(([name, value]) => [names.get(name) ?? name, value]));
        if (renamed.size < row.size) throw new Error('two columns would have the same name');
        return [renamed];
      };
    },
  ),

  'frames.copy_columns': transformer(z.strictObject({ columns: pairs }), ({ columns }) => (row) => {
    for (const { from, to } of columns) row.set(to, storedIn(row, from));
    return [row];
  }),

  'frames.drop_columns': transformer(z.strictObject({ columns }), ({ columns }) => (row) => {
    for (const name of columns) if (!row.delete(name)) cellOf(row, name);
    return [row];
  }),

  'frames.project_columns': transformer(z.strictObject({ columns }), ({ columns }) => (row) => [
    new Map(columns.map((name) => [name, storedIn(row, name)])),
  ]),

  'frames.distinct': transformer(z.strictObject({ columns: columns.optional() }), ({ columns }) => {
    const seen = new KeyIndex();
    return (row) => {
      const identity = identityOf(columns?.map((name) => cellOf(row, name)) ?? [...row.values()]);
      return seen.claim(identity, 0) === undefined ? [row] : [];
    };
  }),

  'frames.extract_nested_rows': transformer(
    z.strictObject({
      iterField: column,
      fieldMap: z.record(column, jsonPath).default({}),
      colMap: z.record(column, column).default({}),
    }),
    ({ iterField, fieldMap, colMap }) => {
      const paths = Object.entries(fieldMap).map(([name, path]) => [name, follower(path)] as const);
      return (row) => {
        const carried = Object.entries(colMap).map(([name, from]) => [name, storedIn(row, from)] as const);
        return listIn(row, iterField).map(
          (item) => new Map([...paths.map(([name, follow]) => [name, follow(item) ?? null] as const), ...carried]),
        );
      };
    },
  ),

  'frames.coalesce': transformer(z.strictObject({ fields: columns, outField: column }), ({ fields, outField }) =>
    setting(
      outField,
      (row) => fields.map((name) => storedIn(row, name)).find((value) => plainOf(value) !== null) ?? null,
    ),
  ),

  'frames.coalesce_if': transformer(
    z.strictObject({
      conditionField: column,
      conditionValue: scalar.default(null),
      trueField: column,
      falseField: column,
      outField: column,
    }),
    ({ conditionField, conditionValue, trueField, falseField, outField }) =>
      setting(outField, (row) =>
        storedIn(row, isEqual(cellOf(row, conditionField), valueFrom(conditionValue)) ? trueField : falseField),
      ),
  ),
};
