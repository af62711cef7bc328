import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { crdFiles } from './crd.ts';
import { editorSchemaText } from './editor.ts';

const files = crdFiles();
const directory = new URL('../../crds/', import.meta.url);
rmSync(directory, { recursive: true, force: true });
mkdirSync(directory);
for (const [name, text] of files) writeFileSync(new URL(name, directory), text);
writeFileSync(new URL('../../schemas/meshops.json', import.meta.url), editorSchemaText());
