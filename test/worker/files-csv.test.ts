import { Readable } from 'node:stream';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { recordsOf } from '../../controller/connectors/files/csv/records.ts';

it('splits and refuses the texts that csv-parse does, wherever they are cut into pieces', async () => {
  const pieces = fc.array(fc.constantFrom('a', ' ', ',', ',', '"', '""', '"a,\r\n"', '\n', '\r'), { maxLength: 12 });
  const property = fc.asyncProperty(pieces, fc.boolean(), async (texts, padded) => {
    const theirs = () =>
      parse(texts.join(''), {
        delimiter: padded ? [', ', ','] : ',',
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_column_count: true,
        cast: (value, { quoting }) => value || (quoting ? '' : null),
      });
    const ours = async () => {
      const found: unknown[] = [];
      const dialect = { delimiter: ',', padded, errorsAreText: false };
      for await (const lines of recordsOf(Readable.from(texts.join('').split('')), dialect, 1))
        found.push(...lines.map(({ values }) => values));
      return found;
    };
    const outcomeOf = (read: () => unknown) =>
      Promise.resolve()
        .then(read)
        .catch(() => 'refused');
    expect(await outcomeOf(ours)).toEqual(await outcomeOf(theirs));
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
