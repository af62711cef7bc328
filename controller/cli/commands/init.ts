import { basename, join, resolve } from 'node:path';
import { EDITOR_SETTINGS, MANIFESTS, SCHEMA_SETTING, WORKFLOW } from '../../authoring/starter.ts';
import { writeStarter } from '../../authoring/write-starter.ts';
import { slugOf } from '../../mesh/names.ts';
import type { OutputOptions } from '../options.ts';
import { paint, printResult } from '../terminal.ts';

interface Options extends OutputOptions {
  name?: string;
  installFrom?: string;
}

const PROJECT_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const GIT_URL = /^(git\+https:\/\/[\w.-]+(:\d+)?\/|github:)[\w./~%-]+#[\w./-]+$/;

export default async function init(options: Options, directory = '.'): Promise<number> {
  const { installFrom, name = slugOf(basename(resolve(directory)).slice(0, 63)) || 'my-mesh' } = options;
  if (!PROJECT_NAME.test(name)) throw new Error('--name takes up to 63 lower-case letters, digits and "-"');
  if (installFrom !== undefined && !GIT_URL.test(installFrom)) {
    const example = 'git+https://example.com/meshops.git#v1';
    throw new Error(`--install-from takes a git URL with a tag or commit and no credentials, such as ${example}`);
  }

  const { written, kept, hasManifests } = await writeStarter(directory, name, installFrom);
  const manifests = join(directory, MANIFESTS);
  const result = {
    written,
    kept: [...(hasManifests ? [MANIFESTS] : []), ...kept].map((file) => join(directory, file)),
  };
  const notes = [
    kept.includes(EDITOR_SETTINGS) && `For completion, ${EDITOR_SETTINGS} needs ${JSON.stringify(SCHEMA_SETTING)}`,
    !kept.includes(WORKFLOW) &&
      !installFrom &&
      `The workflow installs the meshops that package.json pins. Pin one, or set MESHOPS_PACKAGE in ${WORKFLOW}.`,
  ];
  printResult(options, result, () => [
    ...result.written.map((file) => paint('green', `+ ${file}`)),
    ...result.kept.map((file) => paint('dim', `= ${file} is there already, and was kept`)),
    '',
    ...notes.flatMap((note) => (note ? [note, ''] : [])),
    'Next:',
    ...(hasManifests ? ['validate', 'plan'] : ['test', 'dev']).map((command) =>
      paint(undefined, `  meshops ${command} -f ${/\s/.test(manifests) ? `"${manifests}"` : manifests}`),
    ),
  ]);
  return 0;
}
