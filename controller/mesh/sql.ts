/** An identifier, quoted for a connection of the given type. */
export function quote(engine: string, identifier: string): string {
  if (engine === 'MySQL') return `\`${identifier.replaceAll('`', '``')}\``;
  if (engine === 'MSSQL') return `[${identifier.replaceAll(']', ']]')}]`;
  return `"${identifier.replaceAll('"', '""')}"`;
}
