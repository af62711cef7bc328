import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { installed, scratch, write } from '../sources/scratch.ts';
import { ROOT } from '../support/cli.ts';
import { doc, yamlOf, type Spec } from '../support/manifests.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { patiently } from './cluster.ts';

const exec = promisify(execFile);

interface Stage {
  root: string;
  workdir: string;
  env: Record<string, string>;
  user?: string;
  entrypoint?: string[];
}

/**
 * Carries out the Dockerfile with a folder for each stage. This machine stands in for the base image, so its Node is
 * used, and Debian's packages must already be installed on it.
 */
async function build(): Promise<Stage> {
  const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
  const context = read('.dockerignore').split('\n');
  const lines = read('Dockerfile').replaceAll('\\\n', '').split('\n');
  const stages = new Map<string, Stage>();
  let stage: Stage = { root: '', workdir: '', env: {} };

  for (const line of lines.filter((one) => /^[^#]/.test(one))) {
    const [instruction, ...words] = line.split(/\s+/);
    const rest = words.join(' ');
    if (instruction === 'FROM') {
      stage = { root: scratch(), workdir: '', env: {} };
      stages.set(words[2] ?? '', stage);
    } else if (instruction === 'WORKDIR') {
      stage.workdir = join(stage.root, rest);
      mkdirSync(stage.workdir, { recursive: true });
    } else if (instruction === 'COPY') {
      const from = stages.get(/^--from=(\w+)/.exec(rest)?.[1] ?? 'the context');
      const target = String(words.at(-1));
      for (const source of words.slice(from ? 1 : 0, -1)) {
        if (!from) expect(context).toContain(`!${source}`);
        const destination = resolve(stage.workdir, target, target.endsWith('/') ? source : '');
        cpSync(join(from?.root ?? ROOT, source), destination, { recursive: true, verbatimSymlinks: true });
      }
    } else if (instruction === 'RUN' && rest.startsWith('apt-get')) {
      const packages = /apt-get install (.*?) &&/.exec(rest)?.[1]?.split(' ') ?? [];
      await exec('dpkg-query', ['--status', ...packages.filter((word) => !word.startsWith('-'))]);
      expect(packages).toEqual(expect.arrayContaining(['git', 'openssh-client']));
    } else if (instruction === 'RUN') {
      // Without this checkout's own programs, and the settings of the npm that runs the tests.
      const PATH = process.env.PATH?.replace(/[^:]*node_modules[^:]*:/g, '');
      const env = { ...process.env, PATH, NODE_ENV: undefined, npm_config_local_prefix: undefined, ...stage.env };
      await exec('sh', ['-c', rest], { cwd: stage.workdir, env });
    } else if (instruction === 'ENV') {
      Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split('='))));
    } else if (instruction === 'USER') stage.user = rest;
    else if (instruction === 'ENTRYPOINT') stage.entrypoint = z.array(z.string()).parse(JSON.parse(rest));
    else expect(['EXPOSE', 'CMD']).toContain(instruction);
  }
  return stage;
}

// Only root can start a program as another user.
test.runIf(process.getuid?.() === 0 && installed('dpkg-query'))(
  "the Dockerfile's steps give a program that runs as a user who cannot write to it",
  async () => {
    const { root, workdir, env, user, entrypoint = [] } = await build();
    expect(existsSync(join(workdir, 'node_modules/typescript'))).toBe(false);
    const [uid, gid] = String(user).split(':').map(Number);
    expect(uid).toBeGreaterThan(0);

    // This machine's Node may lie in a home that the user cannot enter.
    const [node, tmp] = [join(root, 'bin/node'), scratch()];
    cpSync(process.execPath, node);
    await exec('chmod', ['-R', 'go=rX', root]);
    chmodSync(tmp, 0o777);
    const [program = '', ...args] = entrypoint.map((word) => (word.startsWith('/') ? join(root, word) : word));
    const PATH = `${dirname(node)}:/usr/bin:/bin`;
    const as = { uid, gid, cwd: workdir, env: { ...env, PATH, HOME: tmp, TMPDIR: tmp, TINI_SUBREAPER: '1' } };
    await expect(exec('touch', [join(workdir, 'mark')], as)).rejects.toThrow('Permission denied');

    const mesh = await sandboxMesh();
    const flags = ['-f', 'manifests', '--var', `hub=${mesh.url}`, '--listen', '127.0.0.1:0'];
    const running = exec(program, [...args, 'controller', ...flags], as);
    onTestFinished(() => void running.child.kill());
    await Promise.race([running, patiently(async () => expect(await mesh.list('/Schedule')).not.toEqual([]))]);
    running.child.kill();
    expect((await running).stderr).toContain('"msg":"stopped"');

    // The drivers are loaded late. Each gets as far as its database: a file, or a server that hangs up.
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const address = { host: '127.0.0.1', port: (server.address() as AddressInfo).port, user: 'etl' };
    const preview = (type: string, config: Spec) => {
      const source = { connection: 'db', query: "SELECT 'Emma' AS title" };
      const docs = [
        doc('Project', 'p'),
        doc('Connection', 'db', { workers: ['w'], type, config }),
        doc('Mapping', 'm', { source, target: { file: 'out.csv' }, mode: 'mirror' }),
      ];
      write(tmp, { 'all.yaml': yamlOf(docs) });
      return exec(program, [...args, 'preview', 'm', '-f', join(tmp, 'all.yaml'), '--files-dir', tmp], as);
    };
    expect((await preview('SQLite', { SQLiteFilePath: join(tmp, 'db.sqlite') })).stdout).toContain('Emma');
    for (const type of ['PostgreSQL', 'MySQL']) {
      const before = connections;
      await expect(preview(type, address)).rejects.toThrow('error: db: Connection ');
      expect(connections).toBeGreaterThan(before);
    }

    // The cluster client is loaded late too, so a package that it lacks would not have shown above.
    const lost = { ...as, env: { ...as.env, KUBECONFIG: join(tmp, 'missing') } };
    await expect(exec(program, [...args, 'controller', '--kubernetes'], lost)).rejects.toThrow(
      'the kubeconfig cannot be read',
    );
  },
);
