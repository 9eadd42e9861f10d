import { type AddressInfo, connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** `answer`: the server commits, and the client is not told. `request`: the server never hears, and stays connected. */
type Loss = 'answer' | 'request';

/** A loopback proxy to the test's PostgreSQL that drops the client at its next commits. */
export async function startCommitCutter(url: string) {
  const target = new URL(url);
  const port = Number(target.port);
  const losses: Loss[] = [];
  const sockets: { destroy(): void }[] = [];
  const proxy = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    sockets.push(client, server);
    let loss: Loss | undefined;
    for (const socket of [client, server]) socket.on('error', () => {});
    client.on('data', (bytes) => {
      if (bytes.includes('commit\0')) loss = losses.shift();
      if (loss === 'request') client.destroy();
      else server.write(bytes);
    });
    server.on('data', (bytes) => (loss ? client.destroy() : client.write(bytes)));
    client.on('close', () => loss === 'request' || server.destroy());
    server.on('close', () => client.destroy());
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  target.port = String((proxy.address() as AddressInfo).port);
  return { url: target.href, losses };
}
