import { z } from 'zod';
import { valueAt } from '../template.ts';
import { isRow, needsRealMesh, Text, textOf, type Row } from '../values.ts';
import type { RunState } from './graph.ts';

/** `error` fails the run unless the port is wired. A task that throws fails it in any case. */
export interface TaskResult {
  port: string;
  outputs: Row;
  error?: string;
}

/** Starts a run of a stored graph, and says whether there is one. */
export type Launch = (hash: string, global: Row) => boolean;

const refuse = (error: string, outputs: Row = {}): TaskResult => ({ port: 'Error', outputs, error });

const COMPARISONS: Record<string, (left: unknown, right: unknown) => boolean> = {
  '===': (left, right) => left === right,
  '!==': (left, right) => left !== right,
  '!=': (left, right) => textOf(left) !== textOf(right),
  '>': (left, right) => Number(left) > Number(right),
  '<': (left, right) => Number(left) < Number(right),
  '>=': (left, right) => Number(left) >= Number(right),
  '<=': (left, right) => Number(left) <= Number(right),
  contains: (left, right) => textOf(left).includes(textOf(right)),
  startsWith: (left, right) => textOf(left).startsWith(textOf(right)),
  endsWith: (left, right) => textOf(left).endsWith(textOf(right)),
  truthy: (left) => Boolean(left),
  falsy: (left) => !left,
};

function ifConditional(settings: Row, state: RunState): TaskResult {
  if (settings.Expression) throw needsRealMesh('An Expression');
  const { DataAddress, Operator } = z.object({ DataAddress: Text, Operator: Text }).parse(settings);
  const compare = COMPARISONS[Operator] ?? ((left, right) => textOf(left) === textOf(right));
  const Result = DataAddress !== '' && compare(valueAt(state, DataAddress), settings.CompareValue);
  return { port: Result ? 'True' : 'False', outputs: { Result } };
}

function setValue({ ToAddress, Value }: Row, state: RunState): TaskResult {
  if (!ToAddress) return refuse('No ToAddress specified.', { WrittenValue: '' });
  const [, root = '', key] = /^(Operation|Global|Output|TaskOutput\.[^.]+)\.(\w+)$/.exec(textOf(ToAddress)) ?? [];
  const holder = valueAt(state, root);
  if (!key || !isRow(holder)) throw needsRealMesh(`Writing to ${textOf(ToAddress)}`);
  holder[key] = Value ?? '';
  return { port: 'Complete', outputs: { WrittenValue: Value ?? '' } };
}

function replaceString({ InputString: input, ...settings }: Row): TaskResult {
  const { SearchString, ReplaceString } = z.object({ SearchString: Text, ReplaceString: Text }).parse(settings);
  if (typeof input !== 'string') return refuse('InputString is not a string.');
  if (!SearchString) return refuse('SearchString is empty or not a string.');
  const source = settings.UseRegex ? SearchString : SearchString.replace(/[^\w\s]/g, '\\$&');
  const pattern = new RegExp(source, settings.CaseSensitive === false ? 'gi' : 'g');
  const ReplacedString = input.replace(
    pattern,
    settings.UseRegex ? ReplaceString : ReplaceString.replace(/\$/g, '$$$$'),
  );
  return { port: 'ReplaceComplete', outputs: { ReplacedString, ReplacementCount: input.match(pattern)?.length ?? 0 } };
}

/** A real hub goes on once the other run first waits for a beacon. */
function launchOperation({ OperationHash, InputData }: Row, state: RunState, launch: Launch): TaskResult {
  if (InputData) throw needsRealMesh('InputData');
  if (launch(textOf(OperationHash), structuredClone(state.Global))) return { port: 'Completed', outputs: {} };
  return refuse(`Operation [${textOf(OperationHash)}] not found`);
}

export const BUILT_IN_TASKS = new Map<string, (settings: Row, state: RunState, launch: Launch) => TaskResult>([
  ['if-conditional', ifConditional],
  ['set-value', setValue],
  ['replace-string', replaceString],
  ['launch-operation', launchOperation],
]);
