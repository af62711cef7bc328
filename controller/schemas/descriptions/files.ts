export const FILES = {
  'source.encoding': "A text file's encoding, such as windows-1252.",
  'source.headerRow': "The number of the file's row that holds the headings.",
  'source.totals': 'What to do with a last row that begins with Total. Without it, such a file is refused.',
  file: "A .csv, .tsv, .txt or .xlsx file inside the worker's --files-dir.",
  sheet: 'The sheet of a workbook.',
  delimiter: "The character between a text file's cells.",
  'target.escapeFormulas': 'Unless false, text that a spreadsheet would run as a formula is escaped.',
};
