import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { testSpec } from '../../controller/testing/test-spec.ts';
import { program } from '../../controller/cli/program.ts';
import { KINDS } from '../../controller/kinds/index.ts';
import { check } from '../../controller/manifests/check.ts';
import { ROOT } from '../support/cli.ts';
import type { Doc } from '../support/manifests.ts';

const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith('.md') ? join(folder, name) : [])),
);
const SPECS = new Map([...KINDS, { name: 'Test', spec: testSpec }].map(({ name, spec }) => [name, spec]));

const tokensOf = (page: string) => new MarkdownIt().parse(readFileSync(join(ROOT, page), 'utf8'), {});

function anchorsOf(page: string) {
  const headings = tokensOf(page).filter((_, index, all) => all[index - 1]?.type === 'heading_open');
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe.each(PAGES)('%s', (page) => {
  const tokens = tokensOf(page);
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const blocks = tokens.filter(({ type }) => type === 'fence');

  it('links to pages and headings that exist', () => {
    const links = inline.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []).map(String);
    const broken = links.filter((link) => {
      if (link.startsWith('https://')) return false;
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  it('shows manifests that fit their kinds, though they may leave fields out', () => {
    const documents = blocks.filter(({ info }) => info === 'yaml').flatMap(({ content }) => parseAllDocuments(content));
    expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
    const faults = documents.flatMap((document) => {
      const { kind = '', spec = {} } = document.toJS() as Partial<Doc>;
      const schema = SPECS.get(kind);
      const diagnostics = (schema && check(schema, spec, []).diagnostics) ?? [];
      const isVariable = (path: readonly unknown[]) => /\$\{/.test(String(document.getIn(['spec', ...path])));
      return diagnostics.filter(({ message, path }) => !message.startsWith('is required') && !isVariable(path));
    });
    expect(faults).toEqual([]);
  });

  it('shows commands and options that exist', () => {
    const code = [...blocks, ...inline.filter(({ type }) => type === 'code_inline')].map(({ content }) => content);
    const lines = code
      .join('\n')
      .replaceAll('\\\n', ' ')
      .matchAll(/^(?:\$ |npx )?meshops ([a-z]+)([^#|<>\n]*)/gm);
    const unknown = [...lines].flatMap(([, name, rest = '']) => {
      const command = program.commands.find((one) => one.name() === name);
      const known = command?.options.flatMap(({ short, long }) => [short, long]);
      const flags = rest.match(/(?<=[ [])--?[a-z][\w-]*/g) ?? [];
      return known ? flags.filter((flag) => !known.includes(flag)).map((flag) => `${String(name)} ${flag}`) : name;
    });
    expect(unknown).toEqual([]);
  });
});
