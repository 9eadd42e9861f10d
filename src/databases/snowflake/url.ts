import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { messageOf, RowgateError } from '../../data/errors.js';
import { withoutSecrets } from '../url.js';

/** They have the names that dbt's profiles give them. */
export const PARAMETERS = [
  'warehouse',
  'role',
  'query_tag',
  'password',
  'token',
  'authenticator',
  'private_key',
  'private_key_path',
  'private_key_passphrase',
  'host',
  'port',
  'protocol',
] as const;

export const AUTHENTICATORS = ['snowflake', 'snowflake_jwt', 'programmatic_access_token', 'oauth'];

const FORM = 'snowflake://USER@ACCOUNT/DATABASE/SCHEMA?warehouse=NAME';
const ENCODE = 'Percent-encode any of @ / ? # & % in a name or a secret.';

type Parameters = Partial<Record<(typeof PARAMETERS)[number], string>>;
type Refuse = (reason: string) => never;

export interface SnowflakeTarget {
  readonly label: string;
  /** For the driver's `createConnection`. */
  readonly options: Readonly<Record<string, string | undefined>>;
  readonly secrets: readonly (string | undefined)[];
}

/** No message quotes a part of the URL that could be a piece of a badly encoded secret. */
export function parseSnowflakeUrl(text: string): SnowflakeTarget {
  const refuse: Refuse = (reason) => {
    throw new RowgateError(`The Snowflake URL can't be used: ${reason}`);
  };
  const { username, password, account, path, query } = partsOf(text) ?? refuse(`its form is ${FORM}. ${ENCODE}`);
  const [database, schema] = path;
  if (!database) refuse(`it names no database. Its form is ${FORM}.`);
  if (query.some(([name]) => !PARAMETERS.some((known) => known === name)))
    refuse(`it has a parameter other than ${PARAMETERS.join(', ')}. ${ENCODE}`);
  const given: Parameters = { ...(password && { password }), ...Object.fromEntries(query) };
  const { warehouse, role, port, protocol } = given;
  if (port !== undefined && !/^\d+$/.test(port)) refuse('its port must be a whole number.');
  if (protocol !== undefined && !/^https?$/.test(protocol)) refuse('its protocol must be https or http.');
  const host = given.host ?? (/\.snowflakecomputing\.\w+$/i.test(account) ? account : undefined);
  const login = credentials(given, refuse);
  if (!username && !login.token) refuse(`it names no user. Its form is ${FORM}.`);
  return {
    label: withoutSecrets(text),
    options: {
      ...{ account, host, port, protocol, database, schema, warehouse, role, ...login },
      username: username || undefined,
      queryTag: given.query_tag,
    },
    secrets: [login.password, login.token],
  };
}

function partsOf(text: string) {
  try {
    const { username, password, hostname, port, pathname, search, hash } = new URL(text);
    const path = pathname.split('/').slice(1);
    if (!/^\w+([.-]\w+)*$/.test(hostname) || port || hash || path.length > 2) return undefined;
    // URLSearchParams would turn the + of a key in base64 into a space.
    const pairs = search.match(/[^?&][^&]*/g)?.map((pair) => pair.split(/=(.*)/s, 2)) ?? [];
    return {
      username: decodeURIComponent(username),
      password: decodeURIComponent(password),
      account: hostname,
      path: path.map(decodeURIComponent),
      query: pairs.map(([name, value = '']) => [name!, decodeURIComponent(value)] as const),
    };
  } catch {
    return undefined;
  }
}

/** What the URL gives comes before what the environment does. */
function credentials(given: Parameters, refuse: Refuse): Record<string, string> {
  const { SNOWFLAKE_PASSWORD, SNOWFLAKE_TOKEN } = process.env;
  const { password = SNOWFLAKE_PASSWORD, token = SNOWFLAKE_TOKEN } = given;
  const hasKey = given.private_key || given.private_key_path;
  const byToken = given.token || (!given.password && token);
  const usual = hasKey ? 'snowflake_jwt' : byToken ? 'programmatic_access_token' : 'snowflake';
  const authenticator = given.authenticator?.toLowerCase() ?? usual;
  switch (authenticator) {
    case 'snowflake':
    case 'snowflake_jwt':
      if (hasKey) return { authenticator: 'snowflake_jwt', privateKey: privateKey(given, refuse) };
      if (authenticator === 'snowflake_jwt') refuse('snowflake_jwt needs private_key_path or private_key.');
      return { password: password || refuse('set SNOWFLAKE_PASSWORD or SNOWFLAKE_TOKEN, or give private_key_path.') };
    case 'programmatic_access_token':
    case 'oauth':
      return { authenticator, token: token || refuse(`${authenticator} needs a token. Set SNOWFLAKE_TOKEN.`) };
    default:
      return refuse(`its authenticator must be one of ${AUTHENTICATORS.join(', ')}.`);
  }
}

/** As in dbt, a key is PEM, or DER in base64. The driver takes only PEM. */
function privateKey(given: Parameters, refuse: Refuse): string {
  const passphrase = given.private_key_passphrase ?? process.env.SNOWFLAKE_PRIVATE_KEY_PASSPHRASE;
  let key = given.private_key;
  try {
    key ||= readFileSync(given.private_key_path!, 'utf8');
  } catch (error) {
    // The message would quote the path, where a key may have been pasted.
    refuse(`the file at private_key_path can't be read (${messageOf(error).split(':')[0]}).`);
  }
  try {
    const encoded = key.includes('-----BEGIN')
      ? { key }
      : ({ key: Buffer.from(key, 'base64'), format: 'der', type: 'pkcs8' } as const);
    return createPrivateKey({ ...encoded, passphrase: passphrase ?? '' })
      .export({ format: 'pem', type: 'pkcs8' })
      .toString();
  } catch {
    return refuse(
      "the private key can't be read. It must be PEM, or DER in base64. If it is encrypted, set SNOWFLAKE_PRIVATE_KEY_PASSPHRASE.",
    );
  }
}
