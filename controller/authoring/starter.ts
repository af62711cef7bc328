import { readdir, readFile } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MANIFESTS = 'manifests';
export const WORKFLOW = '.github/workflows/meshops.yaml';
export const EDITOR_SETTINGS = '.vscode/settings.json';

const PACKAGE = fileURLToPath(new URL('../../', import.meta.url));
const SCHEMA = '.vscode/meshops.schema.json';

export const SCHEMA_SETTING = {
  'yaml.schemas': { [`./${SCHEMA}`]: [`${MANIFESTS}/**/*.yaml`, `${MANIFESTS}/**/*.yml`] },
};

/** By path, the texts of a small project that works in the sandbox. */
export async function exampleFiles(project: string): Promise<Record<string, string>> {
  const folder = join(PACKAGE, 'templates/example');
  const files: Record<string, string> = {};
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const text = await readFile(path, 'utf8');
    // In quotes, as a name such as 2024 or true is text too.
    files[`${MANIFESTS}/${relative(folder, path).replaceAll(sep, '/')}`] = text.replace('PROJECT_NAME', `"${project}"`);
  }
  return files;
}

/** The editor's settings and the workflow. The schema is a copy, so that it is there wherever meshops is installed. */
export async function toolingFiles(installFrom = ''): Promise<Record<string, string>> {
  const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
  const workflow = await readFile(join(PACKAGE, 'templates/workflow.yaml'), 'utf8');
  return {
    [EDITOR_SETTINGS]: json(SCHEMA_SETTING),
    '.vscode/extensions.json': json({ recommendations: ['redhat.vscode-yaml'] }),
    // On one line, as nobody reads it.
    [SCHEMA]: `${JSON.stringify(JSON.parse(await readFile(join(PACKAGE, 'schemas/meshops.json'), 'utf8')))}\n`,
    [WORKFLOW]: workflow.replace('MESHOPS_PACKAGE: ""', () => `MESHOPS_PACKAGE: ${JSON.stringify(installFrom)}`),
  };
}
