import type { ParquetType, SchemaElement, SchemaTree } from 'hyparquet';
import { parquetSchema } from 'hyparquet/src/metadata.js';
import type { SchemaElement as WritableElement } from 'hyparquet-writer';
import { designOf, type ColumnDesign } from '../../../sql/native-types.ts';
import { repeats } from '../../../support/collections.ts';
import { cellIn, rulesOf, type ColumnRules } from '../../column-values.ts';
import type { Value } from '../../../rows/value.ts';
import { DESCRIBED_AS, primitiveOf, type Primitive, type Raw } from './primitives.ts';

const MAX_DEPTH = 200;

/** A column as it is stored: the values at one end of the schema's tree. */
export interface Leaf extends Pick<Primitive, 'decode' | 'sortsAsStored'> {
  /** Among all the leaves of the file. */
  index: number;
  /** From the root. */
  path: SchemaTree[];
  /** With no annotation, so that hyparquet leaves its values raw. */
  stored: { name: string; type: ParquetType; type_length: number | undefined };
  /** The definition level at which it has a value. */
  level: number;
  design: ColumnDesign;
  /** Throws a `BadValue` for one that would not be kept as it is. Null for blank text, where that is no value. */
  encode: (value: NonNullable<Value>) => Raw | null;
}

/** What a value is made of. `level` is the definition level at which it is there, or has an item. */
export type Shape = { leaves: Leaf[] } & (
  | { kind: 'leaf'; leaf: Leaf; isParsed: boolean }
  | { kind: 'optional'; level: number; inner: Shape }
  | { kind: 'list'; level: number; repetition: number; item: Shape }
  | { kind: 'struct'; members: Map<string, Shape> }
  | { kind: 'map'; entries: Shape }
);

export interface ParquetColumn {
  name: string;
  /** Its part of the schema. */
  elements: SchemaElement[];
  shape: Shape;
  /** Whether its values are lists or structs. */
  isNested: boolean;
  design: ColumnDesign;
  rules: Required<Pick<ColumnRules, 'type'>> & ColumnRules;
  /** What in it meshops cannot turn into values. It can still be copied. */
  unreadable: string | undefined;
}

/** Where a node is: the nodes above it, and the levels that they have reached. */
interface Place {
  above: SchemaTree[];
  level: number;
  repetition: number;
}

export function columnsIn(schema: SchemaElement[]): ParquetColumn[] {
  const root = parquetSchema({ schema });
  let leafCount = 0;
  let unreadable: string | undefined;

  function shapeOf(node: SchemaTree, place: Place): Shape {
    const { repetition_type: repetition } = node.element;
    if (repetition === 'REPEATED') return listOf(place, (within) => contentOf(node, within));
    if (repetition !== 'OPTIONAL') return contentOf(node, place);
    const level = place.level + 1;
    const inner = contentOf(node, { ...place, level });
    return { kind: 'optional', level, inner, leaves: inner.leaves };
  }

  function contentOf(node: SchemaTree, place: Place): Shape {
    const { element, children } = node;
    const within = { ...place, above: [...place.above, node] };
    if (within.above.length > MAX_DEPTH) throw new Error(`its columns are nested more than ${MAX_DEPTH} deep`);
    const annotation = element.logical_type?.type ?? element.converted_type;
    if (annotation === 'VARIANT' || annotation === 'INTERVAL') unreadable = annotation;
    if (!children.length) {
      const leaf = leafOf(element, within, leafCount++);
      return { kind: 'leaf', leaf, isParsed: leaf.design.type === 'json' && isNested(within.above), leaves: [leaf] };
    }

    const [repeated, another] = children;
    const isMap = annotation === 'MAP' || annotation === 'MAP_KEY_VALUE';
    if (!(isMap || annotation === 'LIST') || another || repeated?.element.repetition_type !== 'REPEATED')
      return structOf(children, within);
    const inside = (item: Place): Place => ({ ...item, above: [...item.above, repeated] });
    if (isMap && repeated.children.length === 2) {
      const entries = listOf(within, (item) => structOf(repeated.children, inside(item), ['key', 'value']));
      return { kind: 'map', entries, leaves: entries.leaves };
    }
    const item = wrappedItem(node, repeated);
    return item ? listOf(within, (place) => shapeOf(item, inside(place))) : shapeOf(repeated, within);
  }

  function structOf(nodes: SchemaTree[], place: Place, names = namesOf(nodes)): Shape {
    const members = new Map(nodes.map((node, index) => [String(names[index]), shapeOf(node, place)]));
    return { kind: 'struct', members, leaves: [...members.values()].flatMap(({ leaves }) => leaves) };
  }

  const names = namesOf(root.children);
  return root.children.map((node, index) => {
    unreadable = undefined;
    const name = String(names[index]);
    const shape = shapeOf(node, { above: [root], level: 0, repetition: 0 });
    const flat = isNested([root, node]) ? undefined : shape.leaves[0];
    const design = flat?.design ?? designOf('json');
    return {
      name,
      elements: elementsOf(node),
      shape,
      isNested: !flat,
      design,
      rules: rulesOf({ name, ...design }, DESCRIBED_AS),
      unreadable,
    };
  });
}

function elementsOf({ element, children }: SchemaTree): SchemaElement[] {
  return [element, ...children.flatMap(elementsOf)];
}

/** hyparquet gives an annotation that it does not know without a name, and cannot write it. */
export function isWritable(element: SchemaElement): element is WritableElement {
  const { logical_type: logical } = element;
  return !logical || ('type' in logical && logical.type !== 'FILE');
}

function isNested([, top]: readonly SchemaTree[]): boolean {
  return Boolean(top?.children.length) || top?.element.repetition_type === 'REPEATED';
}

function namesOf(nodes: readonly SchemaTree[]): string[] {
  const names = nodes.map(({ element }) => element.name);
  const [twice] = repeats(names);
  if (twice !== undefined) throw new Error(`two columns are named "${String(names[twice])}"`);
  return names;
}

function listOf(place: Place, itemAt: (place: Place) => Shape): Shape {
  const level = place.level + 1;
  const repetition = place.repetition + 1;
  const item = itemAt({ ...place, level, repetition });
  return { kind: 'list', level, repetition, item, leaves: item.leaves };
}

/** A list's repeated group only wraps its item, except in the older layouts that the format still allows. */
function wrappedItem(list: SchemaTree, { element, children: [item, another] }: SchemaTree): SchemaTree | undefined {
  const isItself = element.name === 'array' || element.name === `${list.element.name}_tuple`;
  return another || isItself || item?.element.repetition_type === 'REPEATED' ? undefined : item;
}

function leafOf(element: SchemaElement, { above, level }: Place, index: number): Leaf {
  const { name, type, type_length } = element;
  if (!type) throw new Error(`${name} is a group with nothing in it`);
  const { design, decode, encode, sortsAsStored } = primitiveOf(element);
  const rules = rulesOf({ name, ...design }, DESCRIBED_AS);
  return {
    index,
    path: above,
    stored: type === 'INT96' ? { name, type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12 } : { name, type, type_length },
    level,
    design,
    decode,
    sortsAsStored,
    encode(value) {
      const cell = cellIn(rules, value);
      return cell === null ? null : encode(cell);
    },
  };
}
