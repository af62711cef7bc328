import { expect, it } from 'vitest';
import { fileDiagnostics, fileSource, targetFileDiagnostics } from '../../controller/connectors/files/spec.ts';

it.each(['a.csv', 'a.TSV', 'in/a.txt', 'a.XLSX', 'a.json', 'a.ndjson.gz', 'a.CSV.gz', 'in/**/*.parquet'])(
  '%s is a file name',
  (file) => expect(fileSource.parse({ file })).toEqual({ file }),
);

it.each(['a.xls', 'acsv', 'a.gz', 'a.parquet.gz', 'in/*'])(
  '%s is refused with the extensions that are known',
  (file) => {
    expect(fileSource.safeParse({ file }).error?.issues).toMatchObject([
      {
        message:
          'must end in .csv, .tsv, .txt, .xlsx, .json, .jsonl, .ndjson or .parquet. A text file may have .gz after that',
      },
    ]);
  },
);

it.each([
  ['a.csv', 'sheet', 'Prices', 'goes only with an xlsx file'],
  ['a.XLSX', 'delimiter', ';', 'goes only with a CSV file'],
  ['a.jsonl.gz', 'recordPath', 'data', 'goes only with a JSON file'],
  ['a.parquet', 'escapeFormulas', false, 'goes only with a CSV file or an xlsx file'],
])('%s takes no %s', (file, setting, value, message) => {
  expect(fileDiagnostics({ file })).toEqual([]);
  expect(fileDiagnostics({ file, [setting]: value })).toEqual([{ path: [setting], message }]);
});

it.each([
  ['a.csv', 'a.csv', 'is also the source'],
  ['a.csv', 'out/*.csv', 'cannot be a pattern'],
  ['in/*.csv', 'in/all.csv', 'matches in/*.csv'],
  ['**/*.csv', 'all.csv', 'matches **/*.csv'],
  ['in/**/?.csv', 'in/a/b/c.csv', 'matches in/**/?.csv'],
  ['in/*.csv', 'in/out/all.csv', undefined],
  ['in/*.csv', 'in/.all.csv', undefined],
  ['[ab].csv', 'a.csv', undefined],
])('from %s, a target %s: %s', (source, target, message) => {
  const messages = targetFileDiagnostics({ file: target }, { file: source }).map((one) => one.message);
  expect(messages).toEqual(message ? [expect.stringContaining(message)] : []);
});
