import { chmodSync, chownSync, readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { run, scratchFolder } from '../../pushdown/support/source.js';
import { selfSigned } from '../../support/certificate.js';
import { unprivilegedUser } from './postgres.js';

/** Turns TLS on in the server, with a self-signed certificate for localhost, and a database that insists on it. */
export function meansWhatLibpqDoes(server) {
  const folder = scratchFolder();
  const roots = {};
  beforeAll(async () => {
    const { key, certificate } = selfSigned(folder);
    Object.assign(roots, { own: certificate, other: selfSigned(folder, 'other').certificate });
    const owner = unprivilegedUser();
    chmodSync(folder, 0o755);
    if (owner) chownSync(key, owner.uid, owner.gid);
    const { query, halt, start } = server();
    const [{ hba_file }] = await query('show hba_file');
    writeFileSync(hba_file, `hostnossl strict all all reject\n${readFileSync(hba_file)}`);
    for (const setting of [`ssl_key_file = '${key}'`, `ssl_cert_file = '${certificate}'`, 'ssl = on'])
      await query(`alter system set ${setting}`);
    await query('create database strict');
    await halt().then(start);
  });

  test.each([
    ['127.0.0.1/postgres', '', '', 'true'],
    ['127.0.0.1/postgres', 'disable', '', 'false'],
    ['127.0.0.1/postgres', 'allow', '', 'false'],
    ['127.0.0.1/strict', 'allow', '', 'true'],
    ['127.0.0.1/postgres', 'prefer', 'other', 'false'],
    ['127.0.0.1/postgres', 'require', '', 'true'],
    ['127.0.0.1/postgres', 'require', 'other', 'self-signed'],
    ['127.0.0.1/postgres', 'verify-ca', '', 'needs the authority'],
    ['127.0.0.1/postgres', 'verify-ca', 'own', 'true'],
    ['127.0.0.1/postgres', 'verify-full', 'own', 'does not match'],
    ['localhost/postgres', 'verify-full', '', 'self-signed'],
    ['localhost/postgres', 'verify-full', 'own', 'true'],
    ['localhost/postgres', 'required', '', 'must be one of'],
  ])('%s with sslmode=%s and the root certificate "%s": %s', async (place, sslmode, root, outcome) => {
    const { port, password } = server();
    const url = `postgres://postgres:${password}@${place.replace('/', `:${port}/`)}?sslmode=${sslmode}&sslrootcert=${roots[root] ?? ''}`;
    const isEncrypted = run(url, 'select ssl from pg_stat_ssl where pid = pg_backend_pid()');
    expect(await isEncrypted.then(String, ({ message }) => message)).toContain(outcome);
  });
}
