import { TOP_LEVEL } from '../formats.ts';
import type { RecordIo } from '../records.ts';
import type { FileSpec } from '../spec.ts';
import type { FoundFile } from '../version.ts';
import { openJson } from './reading.ts';
import { describeJsonTarget } from './target.ts';

export const json: RecordIo = { open: openJson, describeTarget: describeJsonTarget };

export const jsonLines: RecordIo = {
  open: (file, progress) => openJson(asLines(file), progress),
  describeTarget: (run, file) => describeJsonTarget(run, asLines(file)),
};

function asLines<Spec extends FileSpec>(file: FoundFile<Spec>): FoundFile<Spec> {
  return { ...file, spec: { ...file.spec, recordPath: TOP_LEVEL } };
}
