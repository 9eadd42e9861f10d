import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands between a client and a server on loopback, and keeps what each of them says. */
export async function recordingProxy(url) {
  const { port } = new URL(url);
  const [received, sent] = [[], []];
  const proxy = createServer((client) => {
    const server = connect(Number(port), '127.0.0.1');
    for (const [from, to, log] of [
      [client, server, sent],
      [server, client, received],
    ]) {
      from
        .on('data', (bytes) => log.push(bytes))
        .on('error', () => to.destroy())
        .pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => void proxy.close());
  const take = (log) => Buffer.concat(log.splice(0)).toString();
  return {
    url: url.replace(`:${port}`, `:${proxy.address().port}`),
    takeReceived: () => take(received),
    takeSent: () => take(sent),
  };
}
