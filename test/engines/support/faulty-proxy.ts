import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * Stands between a client and a server on loopback. `fault(bytes, from)` sees what the `client` or the `server` sends,
 * and may answer `drop` to close that connection, or `stall` to leave it open and pass on nothing more.
 */
export async function faultyProxy(url, fault) {
  const { port } = new URL(url);
  const sockets = [];
  const proxy = createServer((client) => {
    const server = connect(Number(port), '127.0.0.1');
    sockets.push(client, server);
    let state: string | undefined;
    for (const [from, to, side] of [
      [client, server, 'client'],
      [server, client, 'server'],
    ]) {
      from.on('data', (bytes) => {
        state ??= fault(bytes, side);
        if (state === undefined) to.write(bytes);
        if (state === 'drop') from.destroy();
      });
      from.on('error', () => {}).on('close', () => state === 'stall' || to.destroy());
    }
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  return url.replace(`:${port}`, `:${proxy.address().port}`);
}
