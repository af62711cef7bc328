// The least that a client can do to compare two MariaDB tables: read both in order, and join each row's cells.
import mysql from 'mysql2';

const started = performance.now();

function lengthOfRows(uri: string) {
  const connection = mysql.createConnection({ uri, rowsAsArray: true, dateStrings: true });
  let length = 0;
  return new Promise<number>((resolve, reject) => {
    connection
      .query('SELECT * FROM t ORDER BY id')
      .on('result', (row) => (length += (row as unknown as unknown[]).join('\t').length))
      .on('error', reject)
      .on('end', () => connection.end(() => resolve(length)));
  });
}

const lengths = await Promise.all(process.argv.slice(2).map(lengthOfRows));
console.log(JSON.stringify({ lengths, seconds: (performance.now() - started) / 1000 }));
