import { isRecord } from '../support/collections.ts';
import type { Resource } from './kind.ts';
import { lineageOf } from './places.ts';
import { readsFrom } from './reads-from.ts';
import { runReferences } from './references.ts';

/**
 * Gives, for a step of a Batch, the later steps that depend on it: those that name it in `dependsOn` or read what it
 * writes, and so on from those. Steps are counted from 1.
 */
export function dependentsAmong(resources: readonly Resource[]): (step: number) => number[] {
  const steps = resources.map((resource, index) => ({
    number: index + 1,
    id: resource.id,
    stated: runReferences(isRecord(resource.spec) ? resource.spec : {}, 'dependsOn').map(({ to }) => to),
    reads: readsFrom(resource),
    writes: lineageOf(resource).writes,
  }));
  const needs = steps.map(({ stated, reads }, index) =>
    steps
      .slice(0, index)
      .filter(({ id, writes }) => stated.includes(id) || writes.some(reads))
      .map(({ number }) => number),
  );
  return (failed) => {
    const unmet = new Set([failed]);
    for (const [index, earlier] of needs.entries()) if (earlier.some((step) => unmet.has(step))) unmet.add(index + 1);
    return [...unmet].slice(1);
  };
}
