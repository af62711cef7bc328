import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A loopback proxy to a sandbox, whose connections can go dark: they carry nothing, and neither end sees them close. */
export async function darkProxy(url: string) {
  const links: { near: Socket; far: Socket; isDark: boolean }[] = [];
  let staysDark = false;
  const server = createServer({ allowHalfOpen: true }, (near) => {
    const far = connect(Number(new URL(url).port), '127.0.0.1');
    const link = { near, far, isDark: staysDark };
    links.push(link);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      from.on('data', (data) => link.isDark || to.write(data));
      for (const event of ['end', 'error']) from.on(event, () => link.isDark || to.end());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Later connections work, unless it is `forGood`. */
    darken(forGood = false) {
      staysDark = forGood;
      for (const link of links) link.isDark = true;
    },
    /** The hub learns at last that the dark connections are gone. */
    async closeDark() {
      const open = links.filter(({ isDark, far }) => isDark && !far.closed);
      await Promise.all(open.map(({ far }) => once(far.end(), 'close')));
    },
  };
}
