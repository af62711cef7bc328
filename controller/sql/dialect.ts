import type { Cell, FieldType } from '../rows/convert.ts';
import type { Server } from './catalog-rows.ts';
import type { Checksums } from './checksum.ts';
import type { Column, ColumnType } from './columns.ts';
import type { Computing } from './computing.ts';
import type { Driver } from './driver.ts';
import type { NativeTypes } from './native-types.ts';
import type { Syntax } from './syntax.ts';

/** All that differs between the databases. Each has a folder with these parts. */
export interface Dialect {
  syntax: Syntax;
  catalog: CatalogSql;
  reading: Reading;
  writing: Writing;
  computing: Computing;
  /** Absent where the database cannot sum rows. */
  checksums?: Checksums;
  /** Present where a worker can open the database itself. */
  direct?: { nativeTypes: NativeTypes; loadDriver: () => Promise<Driver> };
}

/** Which tables and views to describe. */
export interface CatalogScope {
  /** Where to look, beside the default schema. */
  schemas: readonly string[] | 'all';
  names: readonly string[];
  /** Whether tables of any other name are wanted too. */
  everything: boolean;
}

/** Statements that any role which can read a table may run. `catalog-rows.ts` says what they select. */
export interface CatalogSql {
  columns: (scope: CatalogScope) => string;
  keys: (scope: CatalogScope) => string;
  /** Makes one statement of those two. Its one row has their rows as JSON lists, `columns` and `keys`, or null for none. */
  together?: (columns: string, keys: string) => string;
  /** Where it is far quicker than those two. */
  tables?: (scope: CatalogScope) => string;
  /** The `name` of each table that a bare name reaches. */
  tableNames: string;
  /** One short row about the server. Its further columns change whenever the result of another statement does. */
  server: (scope: CatalogScope) => string;
  /** Where `columns` may leave some out: a statement that reads no row, and is denied if it does for any of these tables. */
  wholeRowsProbe?: (tables: readonly string[]) => string;
}

/** An SQL expression, and the column whose type it has. */
export interface Selected {
  sql: string;
  column: Column;
  /** Whether it is wanted as `Reading.asJson` gives it. */
  json?: boolean;
}

/** The values of a row, in the order asked for: text, null, or from SQLite also a number. */
export type RawRow = unknown[];

/** A statement, and how to get its rows out of the reply. */
export interface Statement {
  sql: string;
  rowsIn: (reply: readonly Record<string, unknown>[]) => RawRow[];
}

/** How a read goes on after a row. The comparison must agree with ORDER BY on the column. */
export interface Cursor {
  /** What to remember of the last row. */
  selected: Selected;
  operand: string;
  literal: (remembered: string) => string;
}

/** Runs a statement, and gives the rows of its reply. */
export type Query = (sql: string) => Promise<Record<string, unknown>[]>;

/** Values are read as text, as drivers round numbers and shift dates. Names are given quoted. */
export interface Reading {
  /** A value as text that loses nothing, whatever the session's settings. */
  exact: (sql: string, column: Column) => string;
  /** Where the column has two codes for one text: a name for them, which columns with the same codes share. */
  twinCodes?: (column: Column) => string | undefined;
  /** Where a column can hold a code that Unicode lacks, and that is read as "?": gives the condition that a text does. */
  lacksUnicode?: (column: Column) => ((sql: string) => string) | undefined;
  /** A value of any type as the JSON object `{"v": …}`. Absent where `exact` needs no type. */
  asJson?: (sql: string) => string;
  /** Matches the text that `asJson` gives in the place of bytes. */
  bytesInJson?: RegExp;
  /** Whether a query's column of a known type is read as JSON too, so that an array is a list and a record a struct. */
  isJsonInQuery?: (column: Column) => boolean;
  /** In place of a plain SELECT of the values. `rest` follows FROM. */
  select?: (values: readonly Selected[], rest: string) => Statement;
  /** Rewrites what `exact` gives, where that is not how people write the value. */
  normalize?: (column: Column) => ((text: string) => string) | undefined;
  /** About how many bytes a value takes as text. */
  bytes: (sql: string, column: Column) => string;
  /** The most bytes of a value that the server can give as text. It gives null for a longer one. */
  longestValue?: string;
  /** A whole number that depends on every one of the values. Absent where there is no hash function. */
  hash?: (values: readonly Selected[]) => string;
  /** By default the column itself is compared with its exact text. */
  cursor?: (sql: string, column: Column) => Cursor | undefined;
  /** Whether an index serves `(a, b) > (1, 2)`. */
  comparesRows: boolean;
  /** For a `where`: what to compare, where that is not the column, and the literal for a value. */
  comparison?: (sql: string, column: Column, text: Syntax['text']) => Pick<Cursor, 'operand' | 'literal'> | undefined;
  /** Where a column's default is not selected as one of its values is. */
  asDefault?: (sql: string, column: Column) => Selected | undefined;
  /** Follows ORDER BY. */
  page: (limit: number, offset: number) => string;
  /** A table of so many rows. */
  series: (count: number) => string;
  /** Makes the ORDER BY of a query hold when the query is put in brackets. */
  keepOrder: string;
  /** Whether a column of the type `date` holds a time too. */
  datesHaveTimes?: boolean;
  /** The ORDER BY that changes nothing, where `page` needs one. */
  anyOrder?: string;
  /** Whether a query's ORDER BY can be continued with the position of such a column. */
  breaksTies: (column: Column) => boolean;
  /** Absent where the database cannot be asked what it is running. */
  longQueries?: {
    /** Selects the `id` of each statement with this beginning that has run so long. Ends it too, where a SELECT can. */
    find: (beginning: string, seconds: number) => string;
    /** Present where it cannot. */
    manualStep?: (id: string) => string;
  };
  /** The types of a query's columns, as far as the database tells. `blank` is a FROM that gives one row of nulls. */
  describeQuery?: (columns: readonly Selected[], blank: string, query: Query) => Promise<Column[]>;
}

/** Numbers go as text, so that no digit is lost, unless the database takes them better as they are. */
export type WireValue = string | number | boolean | null;

/** What a database's columns hold, and what a databeacon can write to them. */
export interface Writing {
  /** The values beyond the calendar, the clock or the real numbers that columns of a type hold, as cells. */
  unusual: Partial<Record<FieldType, RegExp>>;
  /** Where a column holds several spellings of a value as one: the spelling that it gives back. */
  normalizer?: (column: Column) => ((cell: string) => Cell) | undefined;
  /** Where a column's comparison ignores case: gives one text for texts that it surely takes as equal. */
  folder?: (column: Column) => ((text: string) => string) | undefined;
  /** The size of a floating-point column. */
  floatBits: (column: Column) => 32 | 64 | undefined;
  /** Whether it stores equal values in different spellings, such as 1.5 and 1.50, and gives each back as it was. */
  keepsSpelling?: (column: Column) => boolean;
  /** Whether such a column stores this whole number as it is, and not as a float. */
  keepsWhole?: (cell: string, column: Column) => boolean;
  /** Beyond length, range and digits: why the column would refuse or change a cell. */
  whyUnfit?: (cell: string, column: Column) => string | undefined;
  /** Why a databeacon cannot handle a cell that the column would take. */
  whyUnsendable?: (cell: string, column: Column) => string | undefined;
  /** Where a cell cannot be sent in the usual way. */
  wire?: (cell: string, column: Column) => WireValue | undefined;
  /** Why a databeacon cannot write every value of a column. It follows the column's name, and gives the way out. */
  whyUnwritable?: (column: Column, server: Server) => string | undefined;
  /** The same, for a column's default, which meshops sends in the databeacon's place. */
  whyUndefaultable?: (column: Column, server: Server) => string | undefined;
  /** Whether a column cannot have this name, though it is letters, digits and underscores. */
  isReserved: (name: string, server: Server) => boolean;
  /** The same for a table that is to be made. */
  isReservedForTable: (name: string, server: Server) => boolean;
  longestName: number;
  /** Whether a databeacon names a parameter after each column, in a form that must begin with a letter. */
  namesBeginWithLetter?: boolean;
  /** Of a decimal column. */
  mostDigits: { precision: number; scale: number };
  /** Whether a created number with a fraction is a float, and one with none is read whole only up to 53 bits. */
  numbersAreFloats?: boolean;
  /** Whether any column can hold a value of any type. */
  holdsAnything?: boolean;
  /** Whether a created string is padded, and so loses the spaces at its end. */
  padsStrings?: boolean;
  /** Whether a created date and time loses microseconds. */
  dropsMicroseconds?: boolean;
  /** Whether a databeacon does not see generated columns, and so sends nothing for them. */
  hidesGenerated?: boolean;
  /** Whether a databeacon leaves the name of a table unquoted in every statement, and not only when it makes it. */
  leavesTablesUnquoted?: boolean;
  /** Whether a databeacon has one pool for all connections of this type, which reaches the first one's database. */
  sharesOnePool?: boolean;
  /** By the type that a Schema asks for, the one that a databeacon makes in its place. */
  standIns?: Partial<Record<ColumnType, ColumnType>>;
  /** Whether a boolean column refuses the number 1. */
  hasStrictBooleans?: boolean;
  /** Whether `name` and `Name` can be two columns. */
  namesHaveCase: boolean;
  /** The column that a databeacon makes when it is asked for this one. Absent where it cannot make any. */
  created?: (wanted: Column) => Pick<Column, 'native' | 'declared' | 'collation' | 'fraction' | 'bytes'>;
}
