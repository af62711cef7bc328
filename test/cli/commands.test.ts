import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { directory, meshops, ROOT, start } from '../support/cli.ts';
import { doc, of, yamlOf, type Doc } from '../support/manifests.ts';
import { anyMesh, eventually, sandboxMesh, type TestMesh } from '../support/mesh.ts';
import { shopOn, table } from '../support/shop.ts';

const matching = (pattern: RegExp) => expect.stringMatching(pattern) as unknown;

/** A shop whose manifests are files in the working directory of `run`. */
function onDisk(mesh: TestMesh, tables?: Parameters<typeof shopOn>[1]) {
  const shop = shopOn(mesh, tables);
  const files = directory();
  const save = (...docs: Doc[]) => files.write('all.yaml', shop.yaml(docs));
  return { shop, files, save, run: (...args: string[]) => meshops(args, { cwd: files.path }) };
}

describe('validate', () => {
  it('accepts the example', async () => {
    expect(await meshops(['validate', '-f', 'manifests'], { cwd: ROOT })).toMatchObject({
      code: 0,
      stdout: matching(/Project bookstore is valid/),
    });
  });

  it('lists problems, as text or JSON, and needs no secret', async () => {
    const config = { password: { secret: 'UNSET' } };
    const docs = [
      doc('Project', 'p'),
      doc('Connection', 'db', { beacon: 'b', type: 'MySQL', config }),
      doc('Batch', 'b', { steps: ['nope'] }),
    ];
    const cwd = directory({ 'sub/a.yaml': yamlOf(docs), 'pod.yaml': 'kind: Pod' }).path;
    expect(await meshops(['validate'], { cwd })).toMatchObject({
      code: 1,
      stdout: matching(
        /^pod.yaml: skipped 1 document.*\nsub\/a.yaml:\d+:\d+: spec.steps\[0\]: there is no Operation\/nope.\n✗ 1 problem.\n$/,
      ),
    });
    expect(JSON.parse((await meshops(['validate', '-o', 'json'], { cwd })).stdout)).toMatchObject({
      valid: false,
      problems: [{ file: 'sub/a.yaml' }],
    });
  });
});

describe('plan and apply', () => {
  it('show a field-level diff, write nothing until applied, and say so by exit code', async () => {
    const mesh = await sandboxMesh();
    const { shop, files, save, run } = onDisk(mesh);
    save(shop.operation('copy', { schedule: '0 2 * * *' }));
    expect(await mesh.writesDuring(async () => expect((await run('plan', '--exit-code')).code).toBe(2))).toEqual([]);
    expect(await run('apply')).toMatchObject({ code: 0, stdout: matching(/✓ main: \d+ created/) });
    expect(await run('plan', '--exit-code')).toMatchObject({ code: 0, stdout: matching(/No changes/) });

    save(shop.operation('copy', { schedule: '0 3 * * *', title: 'A \u001b[2Jcopy' }));
    expect((await run('plan')).stdout.replaceAll(shop.name, 'p').split('\n').slice(2)).toEqual([
      '~ Operation/copy',
      '    ~ graph meshops.p.operation.copy  p-shop.Book → p-lake.Copy',
      '    ~ OperationConfig copy in scope p  Extraction',
      '        ~ Name: "copy" → "A \\u001b[2Jcopy"',
      '    ~ schedule 0 3 * * *',
      '        ~ cron: "0 2 * * *" → "0 3 * * *"',
      '',
      'Plan: 3 to update.',
      '',
    ]);
    expect((await meshops(['plan'], { cwd: files.path, env: { FORCE_COLOR: '1' } })).stdout).toContain(
      '\u001b[32m"0 3 * * *"',
    );
  });

  it('take --url for a project with no Mesh, and name a hub that is down', async () => {
    const mesh = await sandboxMesh();
    const cwd = directory({ 'a.yaml': yamlOf([doc('Project', 'p')]) }).path;
    expect((await meshops(['apply', '--url', mesh.url], { cwd })).code).toBe(0);
    await mesh.sandbox.close();
    expect(await meshops(['plan', '--url', mesh.url], { cwd })).toMatchObject({
      code: 1,
      stdout: matching(/no answer from http.*ECONNREFUSED/),
    });
  });

  it('write nothing when any file is invalid', async () => {
    const mesh = await sandboxMesh();
    const { shop, files, save, run } = onDisk(mesh);
    save(shop.mapping('one'));
    files.write('bad.yaml', 'a: 1\na: 2');
    expect(await run('apply')).toMatchObject({ code: 1, stderr: 'error: bad.yaml:2:1: duplicate key "a"\n' });
    expect(mesh.requests).toEqual([]);
  });

  it('exit 1 on a held prune, and name the override', async () => {
    const { shop, save, run } = onDisk(await anyMesh());
    save(shop.mapping('one'));
    await run('apply');
    save();
    expect(await run('apply')).toMatchObject({ code: 1, stdout: matching(/Not applied: .*--approve-prune/) });
    const { code, stdout } = await run('apply', '--approve-prune', '-o', 'json');
    expect([code, JSON.parse(stdout)]).toMatchObject([
      0,
      { meshes: [{ changes: [{ action: 'delete', type: 'graph', outcome: 'done' }] }] },
    ]);
  });

  it('apply a saved plan, unless the manifests or the mesh have changed since', async () => {
    const mesh = await anyMesh();
    const { shop, save, run } = onDisk(mesh);
    save(shop.mapping('one'));
    await run('plan', '--save', 'first.json');
    expect((await run('apply', '--plan', 'first.json')).code).toBe(0);
    expect(await shop.graphs()).toEqual(['mapping.one']);

    const next = [shop.mapping('one', { title: 'One' })];
    save(...next);
    await run('plan', '--save', '.plan');
    save(...next, shop.mapping('unreviewed'));
    expect(await run('apply', '--plan', '.plan')).toMatchObject({
      code: 1,
      stderr: matching(/the plan is stale/),
    });
    save(...next);
    await mesh.call('POST', '/Operation', { Hash: shop.hash('Mapping/one'), Description: 'by hand' });
    expect(await run('apply', '--plan', '.plan')).toMatchObject({ code: 1, stderr: matching(/the plan is stale/) });
  });
});

describe('run and status', () => {
  const lake = ['Copy', 'Second'].map((name) => table(name, { Title: 'string', Genre: 'string', Year: 'integer' }));
  const second = {
    source: { connection: 'lake', table: 'Copy' },
    target: { connection: 'lake', table: 'Second' },
    config: { GUIDTemplate: `year-${of('Year')}`, Projection: { Title: of('Title') } },
    dependsOn: ['Mapping/first'],
  };

  it('show row counts, follow dependsOn, and exit 1 on failure with the reason', async () => {
    const mesh = await anyMesh();
    const { shop, save, run } = onDisk(mesh, { lake });
    const main = doc('Mesh', 'main', { url: mesh.url, timezone: 'Asia/Tokyo' });
    save(main, shop.mapping('first', { schedule: '0 9 * * *' }), shop.operation('second', second));
    expect(await run('run', 'Mapping/first')).toMatchObject({ code: 1, stderr: matching(/Apply them first/) });
    await run('apply');
    await shop.insert('shop', 'Book', [{ Title: 'Emma', Year: 1815 }]);
    expect(await run('run', 'Operation/second', '--with-deps')).toMatchObject({
      code: 0,
      stdout: matching(/^✓ Mapping\/first +1 read, 1 written.*\n✓ Operation\/second +1 read, 1 written/),
    });

    await shop.insert('lake', 'Copy', [{ Title: 'Other', Year: 1815 }]);
    expect(await run('run', 'second')).toMatchObject({
      code: 1,
      stdout: matching(/Failed: rows that differ got the same GUID/),
    });
    expect(await run('run', 'Operation/secnod')).toMatchObject({
      code: 1,
      stderr: matching(/Did you mean "Operation\/second"/),
    });
    expect((await run('status')).stdout).toMatch(
      /Mapping\/first +in-sync +Complete .* UTC +\S+ 00:00:00 UTC +fresh\nOperation\/second +in-sync +Failed .*\n +last run: all\.yaml:\d+: rows that differ/,
    );
  });

  it('ask which is meant by a name that two kinds have, and for the timezone of a schedule', async () => {
    const { shop, save, run } = onDisk(await sandboxMesh());
    save(shop.mapping('one', { schedule: '0 9 * * *' }), doc('Batch', 'one', { steps: ['Mapping/one'] }));
    await run('apply');
    expect(await run('run', 'one')).toMatchObject({
      code: 1,
      stderr: matching(/could be \w+\/one or \w+\/one. Say which/),
    });
    expect((await run('status')).stdout).toContain("Set the Mesh's timezone");
  });

  it('name the step in which a Batch last failed', async () => {
    const { shop, save, run } = onDisk(await sandboxMesh());
    const short = shop.operation('short', { config: { GUIDTemplate: of('Year'), Projection: { Title: of('Title') } } });
    save(shop.mapping('one'), short, doc('Batch', 'all', { steps: ['Mapping/one', 'short'] }));
    await run('apply');
    await shop.insert('shop', 'Book', [{ Title: 'Emma', Year: 1815 }]);
    await run('run', 'all');
    expect((await run('status')).stdout).toMatch(/last run: all\.yaml:\d+: Operation\/short: the mesh replaces a GUID/);
  });

  it('start nothing while a beacon is absent', async () => {
    const mesh = await sandboxMesh();
    const { shop, save, run } = onDisk(mesh);
    save(shop.mapping('one'));
    await run('apply');
    mesh.sandbox.stopBeacon('lake-databeacon');
    expect(await run('run', 'Mapping/one')).toMatchObject({
      code: 1,
      stderr: matching(/"lake-databeacon" is not connected/),
    });
    expect(await mesh.list('/Manifest')).toEqual([]);
  });
});

it('a password from a file, or one that was encrypted with a new key, signs in', async () => {
  const mesh = await sandboxMesh({ users: { me: 'pass word' } });
  const files = directory({ '.secrets/HUB': 'pass word\r\n' });
  const options = { cwd: files.path };
  const signsIn = async (password: string, ...flags: string[]) => {
    files.write(
      'a.yaml',
      yamlOf([
        doc('Project', 'p'),
        doc('Mesh', 'm', { url: mesh.url, auth: { username: 'me', password: 'X' } }),
      ]).replace('X', password),
    );
    return meshops(['plan', ...flags], options);
  };
  expect((await signsIn('{ secret: HUB }', '--secrets-dir', '.secrets')).code).toBe(0);

  const recipient = (await meshops(['keygen', 'age.key'], options)).stdout.trim();
  expect(statSync(join(files.path, 'age.key')).mode & 0o077).toBe(0);
  const key = readFileSync(join(files.path, 'age.key'), 'utf8');
  expect([
    (await meshops(['keygen', 'age.key'], options)).code,
    readFileSync(join(files.path, 'age.key'), 'utf8'),
  ]).toEqual([1, key]);
  const { stdout: value } = await meshops(['encrypt', '--recipient', recipient], { input: 'pass word\n' });
  expect(await signsIn(value.trim(), '--age-key', 'age.key')).toMatchObject({ code: 0, stderr: '' });
});

describe('dev', () => {
  it('applies the example, runs it once, and shows the rows moved', async () => {
    const dev = start(['dev', '-f', 'manifests'], { cwd: ROOT });
    await eventually(() => expect(dev.output.stdout).toContain('Watching'));
    const { code, stdout } = await dev.stop();
    expect([code, stdout]).toEqual([0, expect.not.stringContaining('✗')]);
    const moved = {
      cities: 3,
      'modern-books': 7,
      'books-by-genre': 3,
      editions: 13,
      authors: 5,
      'prices-by-genre': 4,
      'books-by-century': 2,
      'latest-books': 5,
      catalogue: 10,
    };
    for (const [name, rows] of Object.entries(moved))
      expect(stdout).toMatch(new RegExp(`✓ \\w+/${name} .* ${rows} written`));
    expect(stdout).toMatch(/✓ Mapping\/publications +10 read, 10 inserted/);
    expect(stdout).toMatch(/✓ Mapping\/sales +4 read, 4 inserted/);
  });

  it("never contacts a Mesh's URL or reads a secret, and keeps watching", async () => {
    const mesh = await sandboxMesh();
    const { shop, files, save } = onDisk(mesh);
    const remote = shop.connection('lake', {
      beacon: 'far-away',
      beaconUrl: mesh.url,
      type: 'MySQL',
      config: { password: { secret: 'UNSET' } },
    });
    save(remote, shop.mapping('one'));
    const dev = start(['dev'], { cwd: files.path });
    await eventually(() => expect(dev.output.stdout).toMatch(/✓ Mapping\/one[^]*Watching/));
    save(remote, shop.mapping('one', { schedule: '0 2 * * *' }));
    await eventually(() => expect(dev.output.stdout).toContain('+ schedule 0 2 * * *'));
    expect(mesh.requests).toEqual([]);
  });
});
