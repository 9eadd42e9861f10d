import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { freePort, type PostgresServer, unprivilegedUser } from './postgres.js';

/** Pools by transaction on loopback, until the test ends. Returns the URL of a new database, through the pooler. */
export async function startPgBouncer(server: PostgresServer, poolSize: number) {
  const programs = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'].map((each) => join(each, 'pgbouncer'));
  const program = programs.find((path) => existsSync(path));
  if (!program) throw new Error('These tests need PgBouncer: apt-get install pgbouncer.');

  const folder = mkdtempSync(join(tmpdir(), 'rowgate-pgbouncer-'));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const settings = [
    ...['[databases]', `* = host=127.0.0.1 port=${server.port}`],
    ...['[pgbouncer]', 'listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir ='],
    ...['auth_type = scram-sha-256', 'auth_file = users', 'pool_mode = transaction', `default_pool_size = ${poolSize}`],
  ];
  writeFileSync(join(folder, 'users'), `"postgres" "${server.password}"\n`, { mode: 0o644 });
  writeFileSync(join(folder, 'pgbouncer.ini'), `${settings.join('\n')}\n`, { mode: 0o644 });
  const pooler = spawn(program, ['pgbouncer.ini'], { cwd: folder, stdio: 'ignore', ...unprivilegedUser() });
  const exited = once(pooler, 'exit');
  onTestFinished(async () => {
    pooler.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true });
  });

  const direct = await server.createDatabase();
  const pooled = direct.replace(`:${server.port}/`, `:${port}/`);
  await vi.waitFor(() => server.query('select 1', pooled), { timeout: 30_000 });
  return { direct, pooled };
}
