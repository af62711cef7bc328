/**
 * Why a graph fails itself. A failing node cannot carry a message, so it is named after its reason, and the hub shows
 * that name as the run's error.
 */
export const REASONS = {
  'read-broke-off': 'the source was not read to its end',
  'text-was-damaged':
    'text holds U+FFFD, the mark of a character that was damaged on the way. A smaller BatchSize makes that rarer; ' +
    'if the source itself holds the mark, set allowDamagedText',
  'rows-could-not-be-rendered': 'a template or solver threw an error for some rows',
  'row-key-is-not-unique': 'SortField is null or repeats in some rows, so their values cannot be told apart',
  'rows-have-no-join-key': 'a LeftOuter join drops the source rows whose join field is empty. Filter them out',
  'deleted-rows-would-be-joined':
    'a SQLJoin cannot leave out soft-deleted rows, and some match. Use type Intersection, or set allowDeletedRows',
  'rows-share-a-guid': 'rows that differ got the same GUID, so some would be lost. Put more columns in GUIDTemplate',
  'guid-is-too-short': 'the mesh replaces a GUID of under 5 characters with a random one. Lengthen GUIDTemplate',
  'rows-were-rejected': 'the target did not take every row. Look for nulls, over-long text and unique indexes',
  'target-lacks-rows':
    'the target holds fewer rows than were written: some share a GUID, or have one of under 5 characters',
  'stale-rows-remain': 'the purge left rows in the target that are no longer in the source',
} as const;

export type Reason = keyof typeof REASONS;
