import Database from 'libsql';

/** Runs a SQL script on a scratch database. The script can reach no other file. */
export function runSeed(path: string, script: string): void {
  const code = script.replace(/'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|--.*|\/\*[\s\S]*?\*\//g, ' ');
  if (/\b(attach|vacuum)\b/i.test(code)) throw new Error('a seed file cannot use ATTACH or VACUUM');
  const database = new Database(path);
  try {
    database.exec(`PRAGMA synchronous = OFF; ${script}`);
  } finally {
    database.close();
  }
}
