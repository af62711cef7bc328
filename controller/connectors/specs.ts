import { z } from 'zod';
import { fullName } from '../sql/describe.ts';
import { querySource, tableSource, tableTarget, type QuerySourceSpec, type TableTargetSpec } from './table-specs.ts';
import { fileSource, fileTarget } from './files/spec.ts';
import { collectionSource, collectionTarget, conditionsOf } from './mongodb/spec.ts';
import { moduleSource, moduleTarget, type ModuleSpec } from './modules/spec.ts';

export const sourceSpec = z.xor([tableSource, querySource, collectionSource, fileSource, moduleSource]);
export type SourceSpec = z.infer<typeof sourceSpec>;

export const targetSpec = z.xor([tableTarget, collectionTarget, fileTarget, moduleTarget]);
export type TargetSpec = z.infer<typeof targetSpec>;

type Side = SourceSpec | TargetSpec;

/** Each gives the source or target if it is of that sort, and otherwise undefined. */
export function asTable<Spec extends Side>(side: Spec): Extract<Spec, { table: string }> | undefined {
  return 'table' in side ? (side as Extract<Spec, { table: string }>) : undefined;
}

export function asQuery(side: Side): QuerySourceSpec | undefined {
  return 'query' in side ? side : undefined;
}

export function asCollection<Spec extends Side>(side: Spec): Extract<Spec, { collection: string }> | undefined {
  return 'collection' in side ? (side as Extract<Spec, { collection: string }>) : undefined;
}

/** A table, or a collection as if it were one: what several Mappings can share, each with rows of its own. */
export function asSharable(target: TargetSpec): TableTargetSpec | undefined {
  if (!('collection' in target)) return asTable(target);
  return { connection: target.connection, table: target.collection, where: conditionsOf(target.filter) };
}

export function asFile<Spec extends Side>(side: Spec): Extract<Spec, { file: string }> | undefined {
  return 'file' in side ? (side as Extract<Spec, { file: string }>) : undefined;
}

export function asModule(side: Side): ModuleSpec | undefined {
  return 'module' in side ? side : undefined;
}

export function usesModule({ source, target }: { source: SourceSpec; target: TargetSpec }): boolean {
  return 'module' in source || 'module' in target;
}

/** The name of its Connection, unless it is a file or a module. */
export function connectionOf(side: Side): string | undefined {
  return 'connection' in side ? side.connection : undefined;
}

/** Tells it from any other in the Project, as in `lake.Book` or `file books.csv`. */
export function placeOf(side: Side): string {
  if ('file' in side) return `file ${side.file}`;
  if ('module' in side) return `module ${side.module}`;
  if ('collection' in side) return `${side.connection}.${side.collection}`;
  return `${side.connection}.${'table' in side ? fullName(side) : '(query)'}`;
}
