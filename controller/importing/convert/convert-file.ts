import { Drafts } from '../drafts.ts';
import { vet } from '../vetting.ts';
import { beetl } from './beetl.ts';
import type { ConvertSettings, Format } from './conversion.ts';
import { databridge } from './databridge.ts';
import { entityMappings } from './entity-mappings.ts';
import { readInput } from './input.ts';
import { storedConfigs } from './stored-configs.ts';

const FORMATS: readonly Format[] = [entityMappings, storedConfigs, beetl, databridge];

/** Drafts the manifests for another tool's config. Each of them validates. */
export async function convertFile(file: string, settings: ConvertSettings): Promise<Drafts> {
  const input = await readInput(file);
  const format = FORMATS.find((one) => one.recognises(input.value));
  if (!format) throw new Error(`${file} is none of: ${FORMATS.map(({ name }) => name).join('; ')}`);
  const drafts = new Drafts();
  drafts.add({ subject: 'the project' }, () => ({ kind: 'Project', metadata: { name: settings.project } }));
  await format.draft(input, drafts, settings);
  await vet(drafts);
  return drafts;
}
