import type { Connector } from '../connector.ts';
import { openCollectionSource } from './source.ts';
import type { CollectionSpec, CollectionTargetSpec } from './spec.ts';
import { describeCollection } from './target.ts';

/** Collections, in a MongoDB database that a worker opens itself. */
export const mongodb: Connector<CollectionSpec, CollectionTargetSpec> = {
  openSource: openCollectionSource,
  describeTarget: describeCollection,
};
