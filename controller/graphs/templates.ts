import { z } from 'zod';
import { refinement } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { expressionDiagnostics, onRecord, solverInputs } from './solvers.ts';

const TAG = /\{~(\w+):([^~]*)~\}/g;
const SIMPLE_TOKEN = /\{~D:(Record|Source|Related)\.(\w+)~\}/g;
const ADDRESS = /^Record(?:\.([^.[\]()<>{}]+)|\["([^"]+)"\])([^()<>{}]*)$/;
export const WHOLE_ROW = /\{~(?:DJ|DataJson):Record~\}/g;

const beforeColon = (argument: string): string[] => argument.split(':', 1);
const beforeCaret = (argument: string): string[] => argument.split('^', 1);
const afterSeparator = (argument: string): string[] => argument.split('^').slice(1);

/** The tags that read only from the row, each with the addresses in its argument. The rest can read the mapper's state. */
const TAGS = new Map<string, (argument: string) => string[]>(
  (
    [
      ['D Data DWAF DataWithAbsoluteFallback', beforeColon],
      ['DateYMD DateTimeYMD DateOnlyYMD DateFormat DateTimeFormat DateOnlyFormat', beforeCaret],
      ['Digits Dollars PascalCaseIdentifier NE NotEmpty', beforeCaret],
      ['J Join JU JoinUnique', afterSeparator],
      ['DJ DataJson S Solve', () => []],
    ] as const
  ).flatMap(([names, addresses]) => names.split(' ').map((name) => [name, addresses] as const)),
);

function tagDiagnostics(name: string, argument: string): string[] {
  const addresses = TAGS.get(name)?.(argument);
  if (!addresses) return [`{~${name}:…~} is not a tag that meshops allows.${suggest(name, TAGS.keys())}`];
  if (/^(DJ|DataJson)$/.test(name) && !/^Record(\.Element)?$/.test(argument)) {
    return [`{~${name}:…~} gives the whole row when the value is null or 0. Use {~D:${argument}~} alone`];
  }
  if (/^S(olve)?$/.test(name)) {
    return argument.endsWith(':Record') ? expressionDiagnostics(argument) : [`{~${name}:…~} must end in :Record`];
  }
  return addresses
    .filter((address) => !ADDRESS.test(address))
    .map((address) => `"${address}" is not a column of the row. Write Record.${address.replace(/^record\./i, '')}`);
}

const templateText = z
  .string({
    error: ({ input }) =>
      typeof input === 'number' || typeof input === 'boolean'
        ? `the Data Mapper turns ${String(input)} into empty text. Put it in quotes`
        : undefined,
  })
  .max(10_000);

/** Text with tags, as the Data Mapper renders it. `normalise` expands any short forms first. */
export function template(normalise = (text: string): string => text): z.ZodString {
  return templateText.superRefine(
    refinement((raw) => {
      const text = normalise(raw);
      const diagnostics = [...text.matchAll(TAG)].flatMap(([, name = '', argument = '']) =>
        tagDiagnostics(name, argument),
      );
      return /\{~|~\}/.test(literalOf(text))
        ? [...diagnostics, 'has a tag that is not of the form {~D:Record.Column~}']
        : diagnostics;
    }),
  );
}

/** For the actions that know only `{~D:Scope.Column~}`, and write anything else out as it stands. */
export function simpleTemplate(...scopes: string[]): z.ZodString {
  const allowed = scopes.map((scope) => `{~D:${scope}.Column~}`).join(' or ');
  return templateText.refine(
    (text) => !/\{~|~\}/.test(text.replace(SIMPLE_TOKEN, (tag, scope: string) => (scopes.includes(scope) ? '' : tag))),
    `this type reads only ${allowed} here, and would write anything else out as it stands`,
  );
}

export function guidTemplate(text: z.ZodString): z.ZodString {
  return text.refine((value) => value.includes('{~'), 'names no column, so every row would get the same GUID');
}

/** What a template reads: columns, and whether it goes on into them, as in `Record.Meta.author`. */
export function readsIn(text: string): { column: string; goesInside: boolean }[] {
  // Most templates are just this, and each is looked at several times.
  const column = loneColumn(text);
  if (column !== undefined) return [{ column, goesInside: false }];
  const addresses = [...text.matchAll(TAG)].flatMap(([, name = '', argument = '']) => TAGS.get(name)?.(argument) ?? []);
  return [...addresses, ...expressionsIn(text).flatMap(solverInputs)].flatMap((address) => {
    const [, plain, quoted = '', rest] = ADDRESS.exec(address) ?? [];
    return rest === undefined ? [] : [{ column: plain ?? quoted, goesInside: rest !== '' }];
  });
}

export function columnsIn(text: string): string[] {
  return readsIn(text).map(({ column }) => column);
}

/** The expressions of a template's Solve tags, as a solver would have them. */
export function expressionsIn(text: string): string[] {
  return [...text.matchAll(TAG)]
    .filter(([, name]) => name === 'S' || name === 'Solve')
    .map(([, , argument = '']) => onRecord(argument.replace(/:Record$/, '')));
}

/** The template, reading another column in the place of one. */
export function withColumnAs(text: string, column: string, other: string): string {
  const renamed = (address: string, plain?: string, quoted?: string): string =>
    (plain ?? quoted) === column ? `Record.${other}` : address;
  return text.replace(TAG, (tag) => tag.replace(/Record(?:\.([^.[:^~]+)|\["([^"]+)"\])/g, renamed));
}

/** For the types that take only simple tokens: the template, with each token put in place by `change`. */
export function withTokens(text: string, change: (scope: string, column: string) => string): string {
  return text.replace(SIMPLE_TOKEN, (_token, scope: string, column: string) => change(scope, column));
}

export function token(column: string, scope = 'Record'): string {
  return `{~D:${scope}.${column}~}`;
}

/** An SQL pattern that every rendering is LIKE. */
export function patternOf(text: string): string {
  return text.replace(TAG, '%').replace(/[^\w .-]+/g, '%');
}

export function tokensIn(text: string): { scope: string; column: string }[] {
  return [...text.matchAll(SIMPLE_TOKEN)].map(([, scope = '', column = '']) => ({ scope, column }));
}

/** The column that a template is, when it is nothing else. */
export function loneColumn(text: string): string | undefined {
  return /^\{~D(?:ata)?:Record\.([^.:[\]~]+)~\}$/.exec(text)?.[1];
}

export function isLoneToken(text: string): boolean {
  return tokensIn(text).length === 1 && literalOf(text) === '';
}

/** The text that every rendering holds. */
export function literalOf(text: string): string {
  return text.replace(TAG, '');
}

/** The fixed text before and after the only tag. */
export function literalsAround(text: string): [before: string, after: string] {
  const parts = text.split(TAG);
  return [parts[0] ?? '', parts.at(-1) ?? ''];
}

export function hasOnlyDataTags(text: string): boolean {
  return [...text.matchAll(TAG)].every(([, name]) => name === 'D');
}

/** The column that a template is but for fixed text around it, so that its renderings differ whenever the values do. */
export function soleColumn(text: string): string | undefined {
  const [tag, ...others] = text.match(TAG) ?? [];
  return tag && !others.length ? loneColumn(tag) : undefined;
}
