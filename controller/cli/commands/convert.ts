import type { ConvertSettings } from '../../importing/convert/conversion.ts';
import { convertFile } from '../../importing/convert/convert-file.ts';
import { describeDiagnostics } from '../../importing/drafts.ts';
import { connectionKind } from '../../kinds/connection.ts';
import { kindOf } from '../../kinds/index.ts';
import { check } from '../../manifests/check.ts';
import type { ImportOptions } from '../import-options.ts';
import { deliver, projectName } from '../importing.ts';

export default async function convert(
  options: ImportOptions & Omit<ConvertSettings, 'project'>,
  file: string,
): Promise<number> {
  const { diagnostics } = check(connectionKind.spec, { beacon: options.beacon, beaconUrl: options.beaconUrl }, []);
  if (diagnostics) throw new Error(`the options do not describe a beacon: ${describeDiagnostics(diagnostics)}`);
  const drafts = await convertFile(file, { ...options, project: projectName(options) });
  const doesSomething = [...drafts.kept.keys()].some((id) => !kindOf(id)?.infrastructure);
  return deliver(drafts, options, doesSomething);
}
