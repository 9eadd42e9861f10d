import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';

export const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];

const PARAMETERS = /(?<=[?&])(?:ssl(?:mode|rootcert|cert|key|password)|uselibpqcompat)=[^&]*&?/g;
const USUAL_FILES = { sslrootcert: 'root.crt', sslcert: 'postgresql.crt', sslkey: 'postgresql.key' };

/**
 * What libpq would try for a URL, in order. The driver's own modes all verify the host, and none falls back.
 * @returns `url` lacks the parameters that the attempts stand for.
 */
export function tlsAttempts(url: string): { url: string; attempts: (ConnectionOptions | false)[] } {
  const query = new URLSearchParams(/\?(.*)/s.exec(url)?.[1]);
  const setting = (name: string): string | undefined =>
    query.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const file = (name: keyof typeof USUAL_FILES): Buffer | undefined => {
    const usual = join(homedir(), '.postgresql', USUAL_FILES[name]);
    const path = setting(name) ?? (existsSync(usual) ? usual : undefined);
    return path === undefined || path === 'system' ? undefined : readFileSync(path);
  };
  const trustsSystem = setting('sslrootcert') === 'system';
  const given = setting('sslmode') ?? (trustsSystem ? 'verify-full' : 'prefer');
  // `no-verify` is the driver's word.
  const mode = given === 'no-verify' ? 'require' : given;
  if (!SSL_MODES.includes(mode)) throw new Error(`sslmode must be one of ${SSL_MODES.join(', ')}`);
  if (trustsSystem && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full');

  const rest = url.replace(PARAMETERS, '');
  const isSocket = /^\w+:\/\/(?:[^/]*@)?%2f/i.test(url) || query.get('host')?.startsWith('/');
  if (mode === 'disable' || isSocket) return { url: rest, attempts: [false] };
  const ca = given === 'no-verify' ? undefined : file('sslrootcert');
  if (mode === 'verify-ca' && !ca)
    throw new Error("sslmode=verify-ca needs the authority's certificate in sslrootcert");
  const tls: ConnectionOptions = {
    ca,
    cert: file('sslcert'),
    key: file('sslkey'),
    passphrase: query.get('sslpassword') ?? undefined,
    rejectUnauthorized: mode === 'verify-full' || ca !== undefined,
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
  return { url: rest, attempts: mode === 'allow' ? [false, tls] : mode === 'prefer' ? [tls, false] : [tls] };
}
