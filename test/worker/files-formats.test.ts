import { expect, it } from 'vitest';
import { fileDiagnostics, fileSource } from '../../controller/connectors/files/spec.ts';

it.each(['a.csv', 'a.TSV', 'in/a.txt', 'a.XLSX'])('%s is a file name', (file) => {
  expect(fileSource.parse({ file })).toEqual({ file });
});

it.each(['a.xls', 'acsv', 'a.csv.gz'])('%s is refused with the extensions that are known', (file) => {
  expect(fileSource.safeParse({ file }).error?.issues).toMatchObject([
    { message: 'must end in .csv, .tsv, .txt or .xlsx' },
  ]);
});

it.each([
  ['a.csv', 'sheet', 'goes only with an xlsx file'],
  ['a.XLSX', 'delimiter', 'does not go with an xlsx file'],
])('%s takes no %s', (file, setting, message) => {
  expect(fileDiagnostics({ file })).toEqual([]);
  expect(fileDiagnostics({ file, sheet: 'Prices', delimiter: ';' })).toEqual([{ path: [setting], message }]);
});
