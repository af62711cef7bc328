import { z } from 'zod';
import { bsonCell, bsonValue, MISSING } from '../bson/cells.ts';
import { cellOfExtendedJson, extendedJsonOf } from '../bson/json.ts';
import { isStruct, opened, storedIn, structured, textOf, valueFrom, type Row, type Value } from '../value.ts';
import { follower, jsonPath } from './json-path.ts';
import { column, inAndOut, listIn, ofStored, setting, transformer } from './transformer.ts';

const composition = z.strictObject({ map: z.record(column, column), outField: column });

/** The lists among a row's columns, or among the members of one of them. */
function listsIn(row: Row, objSource: string | undefined): [string, Value[]][] {
  const holder = objSource === undefined ? null : structured(storedIn(row, objSource));
  const members = objSource === undefined ? [...row] : isStruct(holder) ? Object.entries(holder) : [];
  return members.flatMap(([name, value]): [string, Value[]][] => {
    const list = typeof value === 'string' && /^\s*\[/.test(value) ? structured(value) : opened(value);
    return Array.isArray(list) ? [[name, list]] : [];
  });
}

export const STRUCTS = {
  'structs.staticfield': transformer(
    z.strictObject({ field: column, value: z.unknown().optional(), only_add_if_missing: z.boolean().default(false) }),
    ({ field, value, only_add_if_missing }) =>
      setting(field, (row) => (only_add_if_missing && row.has(field) ? storedIn(row, field) : valueFrom(value))),
  ),

  'structs.jsonpath': ofStored(
    z.strictObject({ ...inAndOut, jsonPath, defaultValue: z.unknown().default('') }),
    (config) => {
      const follow = follower(config.jsonPath);
      return (value) => {
        const found = value === '' ? undefined : follow(structured(value));
        return found === undefined ? valueFrom(config.defaultValue) : found;
      };
    },
  ),

  'structs.to_extended_json': ofStored(
    z.strictObject(inAndOut),
    () => (value) => (value === MISSING ? null : extendedJsonOf(bsonCell(value))),
  ),

  'structs.from_extended_json': ofStored(z.strictObject(inAndOut), () => (value) => {
    if (value === null || value === MISSING) return MISSING;
    return bsonValue(cellOfExtendedJson(textOf(value)));
  }),

  'structs.compose_struct': transformer(composition, ({ map, outField }) =>
    setting(outField, (row) =>
      Object.fromEntries(Object.entries(map).map(([name, from]) => [name, storedIn(row, from)])),
    ),
  ),

  'structs.compose_list_of_structs': transformer(composition, ({ map, outField }) =>
    setting(outField, (row) => {
      const lists = Object.entries(map).map(([name, from]) => [name, listIn(row, from)] as const);
      const length = Math.max(0, ...lists.map(([, list]) => list.length));
      return Array.from({ length }, (_, n) => Object.fromEntries(lists.map(([name, list]) => [name, list[n] ?? null])));
    }),
  ),

  'structs.list_columns_to_key_value_rows': transformer(
    z.strictObject({ keyField: column, listField: column, objSource: column.optional() }),
    ({ keyField, listField, objSource }) => {
      let seen = 0;
      return (row) =>
        (seen++ ? [] : listsIn(row, objSource)).flatMap(([name, list]) =>
          list.map((item) => new Map<string, Value>().set(keyField, name).set(listField, item)),
        );
    },
  ),
};
