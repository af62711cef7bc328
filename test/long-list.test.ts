import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { LongList } from '../controller/mesh/long-list.ts';

const item = z.record(z.string(), z.unknown());
const reply = (text: string, status = 200) => ({ status, text, bytes: Buffer.from(text) });

it('reads any list of objects as JSON.parse does, whatever it read before', () => {
  const awkward = fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', '[', ',', 'é', '🐈') });
  const objects = fc.array(
    fc.record({ name: awkward, inner: fc.dictionary(awkward, fc.array(fc.record({ awkward }))) }),
  );
  const list = new LongList();
  fc.assert(
    fc.property(objects, fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(list.read(reply(text), item, 'it')).toEqual(JSON.parse(text));
    }),
    { seed: 1 },
  );
});

it('gives the same value for an item that has not changed', () => {
  const list = new LongList();
  const [, before] = list.read(reply('[{"a":1},{"b":2}]'), item, 'it');
  expect(list.read(reply('[{"b":2},{"a":3}]'), item, 'it')[0]).toBe(before);
});

it.each(['', '<html>Sign in</html>', '{"a":1}', '[{"a":1},{"a":', '[{"a":1}', '[{"a":1},null]', '[{a}]', '[[{}]]'])(
  'takes %j for no list, and not for a shorter one',
  (text) => {
    expect(() => new LongList().read(reply(text), item, 'it')).toThrow(
      'it gave a reply that meshops does not understand',
    );
  },
);
