import fc from 'fast-check';

const [FIRST = 1, LAST = FIRST] = (process.env.SIMULATION_SEEDS ?? '1-12').split('-').map(Number);
export const SEEDS = Array.from({ length: LAST - FIRST + 1 }, (_, n) => FIRST + n);

const NAMES = ['a', 'b', 'c', 'd'] as const;
const KINDS = ['Operation', 'Mapping', 'Dashboard'] as const;

const resource = fc.record({
  kind: fc.constantFrom(...KINDS),
  name: fc.constantFrom(...NAMES),
  description: fc.constantFrom('one', 'zwei ü', '三'),
  schedule: fc.constantFrom(undefined, '0 2 1 1 *', '0 3 1 1 *'),
  suspend: fc.boolean(),
});

const commit = fc.record({
  resources: fc.uniqueArray(resource, { selector: ({ kind, name }) => kind + name, maxLength: 8, size: 'max' }),
  columns: fc.nat(2),
  password: fc.nat(1),
  broken: fc.constantFrom(false, false, false, false, true),
});

const edit = fc.record({
  what: fc.constantFrom(
    'empty a graph',
    'delete a graph',
    'delete the ledger',
    'stop a schedule',
    'delete a schedule',
    'add a schedule',
    'edit a row',
    'delete a row',
  ),
  pick: fc.nat(20),
});

export const fault = fc.record({
  what: fc.constantFrom(
    'answer 503',
    'drop the request',
    'drop the reply',
    'serve it late',
    'expire sessions',
    'restart the hub',
    'restart the beacon',
    'restart the hub, which delivers it again',
    'restart the beacon, which is given it again',
    'kill the sender',
    'kill the sender, and serve it late',
  ),
  /** Reads far outnumber writes, so half of the faults count only the writes. */
  onlyWrites: fc.boolean(),
  at: fc.nat(24),
});

const step = fc.record({
  commit: fc.option(commit, { nil: undefined, freq: 4 }),
  edits: fc.array(edit, { maxLength: 2 }),
  faults: fc.array(fault, { maxLength: 4, size: 'max' }),
  minutes: fc.constantFrom(0, 1, 90),
});

type ValueOf<T> = T extends fc.Arbitrary<infer Value> ? Value : never;
export type Commit = ValueOf<typeof commit>;
export type Edit = ValueOf<typeof edit>;
export type Fault = ValueOf<typeof fault>;

/** What happens to one mesh. The same seed gives the same story, though requests may overtake each other. */
export function story(seed: number) {
  return fc.sample(fc.noBias(step), { seed, numRuns: 6 });
}
