import { expect, it } from 'vitest';
import { doc } from '../support/manifests.ts';
import { connection, items, project } from './project.ts';
import { rows, run } from './run-test.ts';

const OPENED = { workers: ['w'], type: 'SQLite', config: { SQLiteFilePath: 'lake.sqlite' } };
const ID = 'id INTEGER PRIMARY KEY';

it.each([
  ['no key', 'Item (Code TEXT)', 'has no single primary key'],
  [
    'a key of two columns',
    "Item (Code TEXT, Shop TEXT DEFAULT 'a', PRIMARY KEY (Code, Shop))",
    'no single primary key',
  ],
  ['ON CONFLICT REPLACE', `Item (${ID}, Code TEXT UNIQUE ON CONFLICT REPLACE)`, 'has ON CONFLICT REPLACE'],
  ['a space in a name', `Item (${ID}, Code TEXT, "unit price" TEXT)`, 'a column named "unit price"'],
  ['a text column named Deleted', `Item (${ID}, Code TEXT, Deleted TEXT)`, 'sets any column of that name'],
  ['a numbered key to write', 'Item (Code INTEGER PRIMARY KEY)', 'or set readOnly'],
])('a databeacon is blocked by a target with %s, and names workers, which write to it', async (_, table, cause) => {
  const spec = { seed: true, given: [rows('erp.Product', { Code: 7 })], expect: [rows('lake.Item', { Code: 7 })] };
  const onto = (lake = connection('lake')) =>
    run(spec, [project(), connection('erp'), lake, items()], {
      'seed/lake.sql': `CREATE TABLE ${table}`,
    });
  const { text } = await onto();
  expect(text).toMatch(/^Mapping\/items is blocked: .*; or give Connection\/lake workers, which have no such limit$/);
  expect(text).toContain(cause);
  expect(await onto(doc('Connection', 'lake', OPENED))).toMatchObject({ text: '', outcome: 'passed' });
});
