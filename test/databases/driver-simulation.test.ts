import { expect, it } from 'vitest';
import { SEEDS } from '../simulation/story.ts';
import { play } from './simulation/play.ts';
import { storyOf } from './simulation/story.ts';

const QUICK_SEEDS = 48;
const seeds = process.env.SIMULATION_SEEDS ? SEEDS : Array.from({ length: QUICK_SEEDS }, (_, n) => n + 1);
const failures: string[] = [];

it.each(seeds)('under the faults of seed %i, each run copies one moment of the source, or nothing', async (seed) => {
  failures.push(...(await play(storyOf(seed))));
});

if (seeds.length >= QUICK_SEEDS)
  it('each kind of fault has ended some run', () => {
    const kinds = [
      /the worker left the hub/,
      /worker "far"/,
      /shop: .*(connection|ECONNRESET)/i,
      /lake: .*(connection|ECONNRESET)/i,
      /the commit got no answer/,
      /deadlock/i,
      /could not keep its rows in/,
      /refused to/,
    ];
    expect(kinds.filter((kind) => !failures.some((failure) => kind.test(failure)))).toEqual([]);
  });
