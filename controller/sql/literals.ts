export type Scalar = string | number | boolean | null;

/** An identifier, quoted for a connection of the given type. */
export function quote(engine: string, identifier: string): string {
  if (engine === 'MySQL') return `\`${identifier.replaceAll('`', '``')}\``;
  if (engine === 'MSSQL') return `[${identifier.replaceAll(']', ']]')}]`;
  return `"${identifier.replaceAll('"', '""')}"`;
}

/** A beacon takes no parameters, so values go in as literals, in forms that no setting of the server reads otherwise. */
export function literal(engine: string, value: Scalar): string {
  if (value === null) return 'NULL';
  if (typeof value === 'boolean') return engine === 'PostgreSQL' ? String(value) : String(Number(value));
  if (typeof value === 'number') return numberLiteral(String(value));
  // Whether a backslash escapes and whether '' is null are settings, and MySQL's driver looks for ? and :name itself.
  if (engine === 'MySQL' && /^$|[\\'"?:\0]/.test(value)) return `_utf8mb4 X'${Buffer.from(value).toString('hex')}'`;
  if (value.includes('\0')) throw new Error('a value in SQL cannot hold a NUL');
  const quoted = `'${value.replaceAll("'", "''")}'`;
  // SQL Server drops a backslash that ends a line, and the line break with it.
  if (engine === 'MSSQL') return `N${quoted.replace(/\\(?=[\r\n])/g, "\\' + N'")}`;
  return engine === 'PostgreSQL' && value.includes('\\') ? `E${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

/** In brackets if negative, since after a minus it would begin a comment. */
export function numberLiteral(digits: string): string {
  return digits.startsWith('-') ? `(${digits})` : digits;
}
