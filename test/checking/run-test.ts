import { testsIn } from '../../controller/testing/test-spec.ts';
import { renderFindings } from '../../controller/cli/render/tests.ts';
import { runTest } from '../../controller/testing/run-test.ts';
import { directorySource } from '../../controller/sources/directory.ts';
import { scratch, type Files } from '../sources/scratch.ts';
import { doc, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { at, chain } from './project.ts';

export const rows = (place: string, ...all: Spec[]) => ({ ...at(place), rows: all });

/** Runs a Test with this spec, among these manifests and files. */
export async function run(spec: Spec, docs: Doc[] = chain(), files: Files = {}) {
  const root = scratch({ 'all.yaml': yamlOf(docs), 'test.yaml': yamlOf([doc('Test', 't', spec)]), ...files });
  const revision = await directorySource(root).read();
  const { tests, problems } = testsIn(revision);
  if (!tests[0]) throw new Error(JSON.stringify(problems));
  const result = await runTest({ ...tests[0], root }, revision, {});
  return { ...result, ran: result.runs.map(({ resource }) => resource), text: renderFindings(result).join('\n') };
}
