/** Gives a function that pads a row's cells to the widest of each column. */
export function columnsFor(rows: readonly (readonly string[])[]): (cells: readonly string[]) => string[] {
  const widths: number[] = [];
  for (const cells of rows) cells.forEach((cell, n) => (widths[n] = Math.max(widths[n] ?? 0, cell.length)));
  return (cells) => cells.map((cell, n) => (n < cells.length - 1 ? cell.padEnd(widths[n] ?? 0) : cell));
}
