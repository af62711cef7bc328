export const FILES = {
  'source.encoding': "A text file's encoding, such as windows-1252.",
  'source.thousandsSeparator': 'What groups the digits of numbers that are written as text, as in 12,000.',
  'source.totals': 'What to do with totals, subtotals and notes below the rows. Without it, such a file is refused.',
  'source.errorCells': 'Whether a spreadsheet error such as #N/A rejects its row, which is the default, or is text.',
  'source.mergedCells': 'Whether a cell that is merged over several rows counts for each, or once for the first.',
  'source.optionalColumns': 'Columns that a file may lack. They are null in its rows.',
  'source.fileNameColumn': 'A column to add, which holds the name of the file that each row is from.',
  file: "A CSV, xlsx, JSON, JSON Lines or Parquet file inside the worker's --files-dir. A source may be a pattern, such as orders/*.csv.",
  recordPath:
    'The keys that lead to the array of records in a JSON file, such as data.items. A dot alone reads the objects at its top.',
  sheet: 'The sheet of a workbook.',
  delimiter: "The character between a text file's cells.",
  headerRow: "The number of the file's row that holds the headings, where that is in doubt.",
  decimalSeparator: 'What comes before the fraction of numbers that are written as text.',
  settleSeconds: 'For how long a file must have stayed unchanged before it is read. 0 is for files that arrive whole.',
  'target.escapeFormulas': 'Unless false, text that a spreadsheet would run as a formula is escaped.',
};
