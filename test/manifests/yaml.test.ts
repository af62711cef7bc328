import { describe, expect, it } from 'vitest';
import { load } from '../support/manifests.ts';

const head = (kind: string, name: string) => `apiVersion: meshops.dev/v1\nkind: ${kind}\nmetadata: { name: ${name} }\n`;
const PROJECT = head('Project', 'shop');
const connection = (name: string, spec = '{ beacon: b }') => `${head('Connection', name)}spec: ${spec}\n`;
const CLEAN = [PROJECT, connection('one'), connection('two', '\n  beacon: b\n  name: Café')].join('---\n');

const specs = (text: string | Uint8Array) => {
  const { project, messages } = load({ 'a.yaml': text });
  expect(messages).toEqual([]);
  return Object.fromEntries([...(project?.meshes[0]?.resources ?? [])].map(([id, { spec }]) => [id, spec]));
};
const errors = (text: string | Uint8Array) => load({ 'p.yaml': PROJECT, 'a.yaml': text }).messages;

describe('a file as people save it', () => {
  it.each(
    Object.entries({
      'CR alone, after a comment': `# Books\n${CLEAN}`.replaceAll('\n', '\r'),
      'CRLF and a byte-order mark': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
      'a space after the separator': CLEAN.replaceAll('---', '--- '),
      'a comment after the separator': CLEAN.replaceAll('---', '--- # next'),
      'empty documents': `---\n${CLEAN.replaceAll('---', '---\n# nothing\n---')}---\n`,
      'end markers': CLEAN.replaceAll('---', '...\n---'),
      'no final line break': CLEAN.trimEnd(),
      'blank fields': CLEAN.replace('  beacon: b\n', '  beacon: b\n  endpoints:\n  beaconUrl:\n'),
    }),
  )('reads the same with %s', (_name, text) => {
    expect(Object.keys(specs(CLEAN))).toEqual(['Mesh/default', 'Connection/one', 'Connection/two']);
    expect(specs(text)).toEqual(specs(CLEAN));
  });

  it.each([
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
    ['Latin-1', Buffer.from(CLEAN, 'latin1')],
  ])('is named when it is %s', (_name, bytes) => {
    expect(errors(bytes)).toEqual(['a.yaml: is not UTF-8 text. Save it as UTF-8']);
  });

  it('may be JSON', () => {
    const json = { apiVersion: 'meshops.dev/v1', kind: 'Project', metadata: { name: 'shop' } };
    expect(load({ 'p.json': JSON.stringify(json, null, '\t') }).project?.name).toBe('shop');
  });

  it('may use anchors and merge keys', () => {
    const text = `${PROJECT}---\n${connection('one', '{ beacon: b, type: MySQL, config: { a: &x { p: 1, q: 2 }, b: { <<: *x, q: 3 } } }')}`;
    expect(specs(text)['Connection/one']).toMatchObject({ config: { b: { p: 1, q: 3 } } });
  });

  it.each(['0123', '1.10', '1e3', '0x1F', '12345678901234567890', 'NO', 'yes'])('keeps %s as it was typed', (typed) => {
    const text = `${PROJECT}spec: { vars: { v: ${typed} } }\n---\n${connection('one', '{ beacon: "b${v}", name: "${v}" }')}`;
    expect(specs(text)['Connection/one']).toMatchObject({ beacon: `b${typed}`, name: typed });
  });
});

describe('mistakes in the YAML', () => {
  it('names the place of a duplicate key', () => {
    expect(errors(connection('one', '\n  beacon: a\n  beacon: b'))).toEqual(['a.yaml:6:3: duplicate key "beacon"']);
  });

  it.each(['*/15 * * * *', '* * * * *', '@daily'])('asks for quotes round the cron expression %s', (cron) => {
    expect(errors(`${head('Batch', 'b')}spec:\n  schedule: ${cron}\n`)).toEqual([
      expect.stringMatching(/^a\.yaml:5:\d+: .*Put the cron expression in quotes$/),
    ]);
  });

  it('asks for quotes round a variable in a flow map', () => {
    expect(errors(connection('one', '{ beacon: ${b} }'))).toEqual([expect.stringMatching(/^a\.yaml:4:.*in quotes$/)]);
  });

  it('asks for spaces in place of tabs', () => {
    expect(errors(connection('one', '\n\tbeacon: b'))).toEqual([
      expect.stringMatching(/^a\.yaml:5:1: .*Indent with spaces/),
    ]);
  });

  it.each([
    [`\`\`\`yaml\n${connection('one')}\`\`\`\n`, 'Remove the Markdown fence'],
    [connection('one', '\n  beacon:\u00a0b\n  name: x'), 'no-break space'],
  ])('names what came along with pasted text: %#', (text, hint) => {
    expect(errors(text)).toEqual([expect.stringContaining(hint)]);
  });

  it("does not blame the users of a faulty Project's variables", () => {
    const project = `${PROJECT}spec: { vars: { b: x }, drift: never }`;
    const { messages } = load({ 'p.yaml': project, 'a.yaml': connection('one', '{ beacon: "${b}" }') });
    expect(messages).toEqual([expect.stringContaining('spec.drift')]);
  });

  it('refuses a tag, whose meaning would be lost', () => {
    expect(errors(connection('one', '{ beacon: !secret b }'))).toEqual(['a.yaml:4:17: Unresolved tag: !secret']);
  });

  it.each([
    'password: "hunter2',
    'password: hunter2: x',
    'password: |hunter2',
    'password: "hunter2\\q"',
    'password: *hunter2',
  ])('does not quote the line %s', (line) => {
    const messages = errors(connection('one', `\n  config:\n    ${line}`));
    expect(messages).toHaveLength(1);
    expect(messages[0]).not.toContain('hunter2');
  });
});

describe("other tools' documents", () => {
  it('are skipped and listed', () => {
    const { project, skipped } = load({ 'p.yaml': PROJECT, 'k.yaml': 'apiVersion: v1\nkind: Pod\n---\n- !Ref a\n' });
    expect(project).toBeDefined();
    expect(skipped.map(({ file, line }) => `${file}:${line}`)).toEqual(['k.yaml:1', 'k.yaml:4']);
  });

  it.each([
    [connection('one').replace('meshops.dev/v1', 'v1'), /apiVersion: must be meshops.dev\/v1/],
    [connection('one').replace('apiVersion: meshops.dev/v1\n', ''), /apiVersion: is required/],
    [connection('one').replace('Connection', 'Conection'), /Did you mean "Connection"/],
    [connection('one').replace('apiVersion', 'apiversion').replace('kind', 'Kind'), /Did you mean "kind"/],
    ['- { apiVersion: meshops.dev/v1, kind: Batch }', /a document of its own/],
  ])('do not include a near miss of ours: %#', (text, message) => {
    expect(errors(text).join('\n')).toMatch(message);
  });
});

describe('limits', () => {
  it.each([65, 4_000_000])('refuses nesting %i deep', (depth) => {
    expect(errors(`a: ${'['.repeat(depth)}${']'.repeat(depth)}`)).toEqual([
      expect.stringContaining('nested more than 64 levels'),
    ]);
  });

  it('refuses a document of more tokens than is safe to hold', () => {
    expect(errors(`a: [${'1,'.repeat(4_000_000)}]`)).toEqual([expect.stringMatching(/^a\.yaml:1:.*2,000,000 tokens/)]);
  });

  it('refuses an alias bomb', () => {
    const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`);
    expect(errors(['l0: &l0 [x]', ...levels].join('\n'))).toEqual([
      'a.yaml:1:1: expands its aliases more than 1000 times',
    ]);
  });

  it('refuses an alias to itself', () => {
    expect(errors('a: &a [*a]')).toEqual([expect.stringMatching(/^a\.yaml:1:1: .*(nested|aliases)/)]);
  });

  it('refuses a large value that is repeated by alias or by variable', () => {
    const big = 'x'.repeat(500_000);
    expect(errors(`a: &a ${big}\nb: [${'*a, '.repeat(40)}]`)).toEqual([expect.stringContaining('larger than 16 MiB')]);
    const text = `${PROJECT}spec: { vars: { v: ${big} } }\n---\n${connection('one', `{ beacon: b, endpoints: [${'"${v}", '.repeat(40)}] }`)}`;
    expect(load({ 'a.yaml': text }).messages).toEqual([expect.stringContaining('larger than 16 MiB')]);
  });
});
