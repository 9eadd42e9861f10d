import { type ProfileConnection, type ProfileOutput, queryString } from '../profile.js';
import { SSL_MODES } from './tls.js';

export function postgresProfile(output: ProfileOutput): ProfileConnection {
  const [host, user, schema] = [output.required('host'), output.required('user'), output.required('schema')];
  const database = output.required('dbname', 'database');
  const port = output.text('port') ?? '5432';
  if (!/^\d+$/.test(port)) output.refuse('port', "'port' must be a whole number.");
  const sslmode = output.text('sslmode');
  if (sslmode !== undefined && !SSL_MODES.includes(sslmode))
    output.refuse('sslmode', `'sslmode' must be one of ${SSL_MODES.join(', ')}.`);

  const session = { role: output.text('role'), search_path: output.text('search_path') };
  const settings = Object.entries(session).flatMap(([name, value]) =>
    value ? `-c ${name}=${value.replaceAll(/[\s\\]/g, '\\$&')}` : [],
  );
  const query = queryString({
    password: output.text('password', 'pass'),
    options: settings.join(' '),
    application_name: output.text('application_name'),
    sslmode,
    ...Object.fromEntries(['sslcert', 'sslkey', 'sslrootcert'].map((key) => [key, output.path(key)])),
  });
  const address = `${host.includes(':') ? `[${host}]` : encodeURIComponent(host)}:${port}`;
  return {
    url: `postgres://${encodeURIComponent(user)}@${address}/${encodeURI(database)}${query}`,
    target: { host, port: Number(port), user, database, dbname: database, schema, ...session },
  };
}
