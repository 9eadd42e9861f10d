import { execFile, execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';
const PASSWORD = 'hunter2-secret';

export type PostgresServer = Awaited<ReturnType<typeof startPostgres>>;

/** Starts a throwaway server on loopback. Its `url` holds the superuser's password. */
export async function startPostgres() {
  const binaries = findBinaries();
  const owner = unprivilegedUser();
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-postgres-'));
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const data = join(folder, 'data');
  const port = await freePort();
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(binaries, program), ['-D', data, ...args], { cwd: folder, ...owner });
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off -c timezone=UTC`;
  const start = () => run('pg_ctl', '-w', '-l', join(folder, 'log'), '-o', settings, 'start');
  const halt = (mode: 'fast' | 'immediate' = 'fast') => run('pg_ctl', '-w', '-m', mode, 'stop');

  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const access = ['-U', 'postgres', '-A', 'scram-sha-256', '--pwfile', join(folder, 'password')];
  await run('initdb', ...access, '-E', 'UTF8', '--locale', 'C.UTF-8', '--no-sync');
  await start();

  const urlOf = (database: string) => `postgres://postgres:${PASSWORD}@127.0.0.1:${port}/${database}`;
  let databases = 0;

  /** Runs statements through the plain driver, and returns the last one's rows. */
  async function query(sql: string, url = urlOf('postgres')) {
    const client = new pg.Client(url);
    await client.connect();
    try {
      return [await client.query(sql)].flat().at(-1)!.rows;
    } finally {
      await client.end();
    }
  }

  return {
    url: urlOf('postgres'),
    port,
    password: PASSWORD,
    query,
    /** Returns the URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(`create database ${name}`);
      return urlOf(name);
    },
    /** Takes the server down and keeps its data. `immediate` is a crash. */
    halt,
    start,
    async stop() {
      await halt('immediate').catch(() => {});
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

function findBinaries() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...versions.map((each) => join(DEBIAN, each, 'bin'))];
  const found = folders.find((folder) => ['initdb', 'pg_ctl'].every((program) => existsSync(join(folder, program))));
  if (found) return found;
  throw new Error(
    'These tests need a PostgreSQL server: apt-get install postgresql, or put initdb and pg_ctl on PATH.',
  );
}

/** PostgreSQL refuses to run as root. */
export function unprivilegedUser() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string, user: string) => Number(execFileSync('id', [flag, user], { stdio: 'pipe' }));
  const idsOf = (user: string) => ({ uid: id('-u', user), gid: id('-g', user) });
  try {
    return idsOf('postgres');
  } catch {
    return idsOf('nobody');
  }
}

export async function freePort() {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}
