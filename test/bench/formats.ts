import { rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { doc, yamlOf } from '../support/manifests.ts';
import { folder, mebibytes, medians, node, ratio, report, ROOT, seconds, time } from './measure.ts';

const ROWS = Number(process.env.BENCH_FILE_ROWS ?? 500_000);
const COLUMNS = `(id INTEGER PRIMARY KEY, name TEXT, email TEXT, city_id INTEGER, amount DECIMAL(12,2), created DATETIME,
  active BOOLEAN, note TEXT)`;
const PRINT_PEAK = `data:text/javascript,process.on('exit', () => console.log('peak', process.resourceUsage().maxRSS))`;

const STREAM = `import { createReadStream, readFileSync } from 'node:fs'; import { createGunzip } from 'node:zlib';
  const path = process.argv[1];
  const stream = () => path.endsWith('.gz') ? createReadStream(path).pipe(createGunzip()) : createReadStream(path);`;
const BY_LINE = `import { createInterface } from 'node:readline'; createInterface({ input: stream() }).on('line', JSON.parse);`;
const BY_RECORD = `import { parse } from 'csv-parse'; stream().pipe(parse()).resume();`;

/** By extension, the usual way to parse such a file. All but CSV's round big numbers, and two hold the whole file. */
const BARE_PARSES = {
  csv: ['csv-parse', BY_RECORD],
  'csv.gz': ['csv-parse', BY_RECORD],
  jsonl: ['JSON.parse', BY_LINE],
  'jsonl.gz': ['JSON.parse', BY_LINE],
  json: ['JSON.parse', `JSON.parse(readFileSync(path, 'utf8'));`],
  parquet: [
    'hyparquet',
    `import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
    await parquetReadObjects({ file: await asyncBufferFromFile(path) });`,
  ],
} as const;

/** A SQLite file with this many rows of about 150 bytes, and Mappings from it to a file of each format and back. */
function project(rows: number) {
  const files = folder();
  const db = new Database(join(files, 'data.sqlite'));
  db.exec(`CREATE TABLE t ${COLUMNS};
    WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${rows})
    INSERT INTO t SELECT n, 'Customer number ' || n, 'user' || n || '@example.com', n % 1000, n % 99991 / 100.0,
      datetime(1577836800 + n * 7, 'unixepoch'), n % 3 = 0,
      CASE WHEN n % 10 > 0 THEN hex(randomblob(16)) || ' Zürich, ' || hex(randomblob(16)) END FROM s`);
  const config = { SQLiteFilePath: join(files, 'data.sqlite') };
  const mappings = Object.keys(BARE_PARSES).flatMap((extension) => {
    const file = { file: `t.${extension}`, settleSeconds: 0 };
    const name = extension.replace('.', '-');
    return [
      doc('Mapping', `write-${name}`, { source: { connection: 'db', table: 't' }, target: file }),
      doc('Mapping', `read-${name}`, { source: file, target: { connection: 'db', table: `copy-${name}` } }),
    ];
  });
  const connection = doc('Connection', 'db', { workers: ['bench'], type: 'SQLite', config });
  const path = folder({ 'all.yaml': yamlOf([doc('Project', 'bench-formats'), connection, ...mappings]) });

  return (extension: string) => {
    const name = extension.replace('.', '-');
    const file = join(files, `t.${extension}`);
    const peaks = { write: 0, read: 0 };
    const run = (way: 'write' | 'read') =>
      seconds(async () => {
        const args = ['run', `${way}-${name}`, '-f', path, '--local', '--files-dir', files];
        const output = await node('--import', PRINT_PEAK, join(ROOT, 'dist/cli/main.js'), ...args).succeed();
        peaks[way] = Number(/peak (\d+)/.exec(output)?.[1]) / 1024;
      });
    return {
      file,
      peaks,
      write() {
        rmSync(file, { force: true });
        return run('write');
      },
      read() {
        db.exec(`DROP TABLE IF EXISTS "copy-${name}"; CREATE TABLE "copy-${name}" ${COLUMNS}`);
        return run('read');
      },
    };
  };
}

/** Each format to and from SQLite, with no mesh. A tenth of the rows shows how memory grows. */
export async function formats() {
  const small = project(ROWS / 10);
  const large = project(ROWS);
  for (const [extension, [parser, script]] of Object.entries(BARE_PARSES)) {
    const few = small(extension);
    const many = large(extension);
    await few.write();
    await few.read();
    const { write, read, bare } = await medians({
      write: () => many.write(),
      read: () => many.read(),
      bare: () => seconds(() => node('--input-type=module', '-e', STREAM + script, many.file).succeed()),
    });
    const peak = (way: 'write' | 'read') =>
      `${mebibytes(many.peaks[way])} at its peak (${mebibytes(few.peaks[way])} for a tenth)`;
    const rows = `${ROWS.toLocaleString('en')} rows`;
    report(`${rows}, SQLite to \`.${extension}\``, time(write), peak('write'));
    report(
      `${rows}, \`.${extension}\` to SQLite`,
      time(read),
      `${ratio(read / bare)} ${parser} alone (${time(bare)})`,
      peak('read'),
    );
  }
}
