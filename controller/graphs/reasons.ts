import { withCommas } from '../support/collections.ts';
import { MOST_BYTES, MOST_ROWS } from './sql/select.ts';

const USE_FIELDS = 'a Mapping with fields';

/** Why a graph fails itself. */
export const REASONS = {
  'another-beacon-answered': "the source's beacon is not connected, and another one answered in its place",
  'source-is-too-large':
    `the source has over ${withCommas(MOST_ROWS)} rows or ${MOST_BYTES / 1e6} MB, ` +
    `which is more than can be held at once. Filter it, or use ${USE_FIELDS}`,
  'text-was-damaged':
    `text holds U+FFFD, the mark of a character that was damaged on the way. Use ${USE_FIELDS}; ` +
    'or, if the source itself holds the mark, set allowDamagedText',
  'text-is-not-unicode':
    'the source holds a code that Unicode lacks, which would be read as "?". Correct it there, or leave its column out',
  'rows-could-not-be-rendered': 'a template or solver threw an error for some rows',
  'solver-would-misread':
    'a solver would misread a value: text such as 007, or a word, a null or a zero divisor beside an operator. ' +
    `Use a template, IF or ${USE_FIELDS}`,
  'value-is-no-array': 'in some rows, ArrayPath leads to something that is neither a JSON array nor null',
  'json-number-is-too-long': `JSON holds a number with more digits than the Data Mapper keeps. Use ${USE_FIELDS}`,
  'value-would-change':
    'a value would be rounded or changed in the target, or a template or solver gave none. ' +
    `Make the column hold it, or convert it in ${USE_FIELDS}`,
  'rows-share-a-guid':
    'rows that differ got the same GUID, as the target compares them, so some would be lost. ' +
    'Put more columns in GUIDTemplate, or give the GUID column a binary collation',
  'guid-would-change':
    'the mesh replaces a GUID of under 5 characters with a random one, and the target drops a space at its end. ' +
    'Add fixed text to GUIDTemplate',
  'target-was-narrowed':
    'a column of the target keeps fewer places than it did at the last apply. Apply again, or widen it',
  'target-is-not-strict':
    "the target's sql_mode would let it change values without an error. It needs STRICT_TRANS_TABLES, " +
    'and neither NO_BACKSLASH_ESCAPES nor EMPTY_STRING_IS_NULL',
  'target-is-not-in-utc':
    "the target's time_zone is not UTC, so a TIMESTAMP column would get other instants. Make it a DATETIME",
  'rows-were-rejected': 'the target did not take every row. Look for nulls, over-long text and unique indexes',
  'target-lacks-rows': 'the target holds fewer rows than were written. Something else may have changed it',
  'target-holds-a-guid-twice':
    'the target holds a GUID twice, and only one of the rows is kept up to date. ' +
    'Delete the other, and give the column a unique index',
  'source-is-empty': "the source gave no rows, so the target's were kept. If that is right, delete them by hand",
  'stale-rows-remain': 'the purge left rows in the target that are not in the source',
  'groups-have-vanished':
    'the target holds groups that the source no longer has. ' +
    'Say resetMode: Replace to delete them, or resetMode: Append to keep them',
} as const;

export type Reason = keyof typeof REASONS;

/**
 * A failing node cannot carry a message, so the hub shows its name as the run's error. By query, these are the nodes that
 * fail on its verdict, which is a reason and perhaps a column: a gate, and the failure that a test leads to.
 */
export const VERDICTS = {
  check: ['stop-if-refused', 'refused-before-writing'],
  confirm: ['stop-if-not-as-written', 'target-is-not-as-written'],
} as const;

export type Gate = (typeof VERDICTS)[keyof typeof VERDICTS][0];

export const OK = 'ok';

export const JOB_FAILURES = [
  'refused-before-writing',
  'target-is-not-as-written',
  'rows-were-rejected',
  'run-failed',
] as const;

export const BATCH_FAILURES = { steps: 'steps-have-failed', edited: 'steps-were-edited' } as const;

export type Failure = (typeof JOB_FAILURES)[number] | (typeof BATCH_FAILURES)[keyof typeof BATCH_FAILURES];

export const STALLED = 'a beacon was silent for two minutes. Its work may still go on';
