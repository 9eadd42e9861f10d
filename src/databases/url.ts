import { existsSync } from 'node:fs';
import { RowgateError } from '../data/errors.js';

const SECRET =
  '(?:ssl)?pass(?:word|wd|code)?|pwd|[\\w-]*(?:token|secret|passphrase|api[_-]?key)|private_?key(?:_?pass)?|keyfile(?:_json)?|credentials|authorization';
const QUERY_SECRET = new RegExp(`(?<=[?&])(?:${SECRET})=[^&]*&?`, 'gi');
/** A Spark Connect URL may have any header, so a word in its name is all that tells a secret. */
export const SECRET_HEADER = new RegExp(`${SECRET}|key|auth|cookie`, 'i');
const PARAMETER = /;([\w.-]+)=[^;]*/g;
const URL_START = /^\s*(?:duckdb:|postgres(?:ql)?:|jdbc:|[a-z][a-z\d+.-]+:\/\/)/i;
const KEYWORD = 'host|hostaddr|port|dbname|user|service|sslmode|server|data source|database|driver|dsn|uid|user id';
/** The other ways to name a database. A folder such as `host=web1/day=3` is none of them. */
const CONNECTION_STRINGS = [
  // libpq's `host=db user=ann`, and ODBC's `Server=db;Uid=ann`.
  new RegExp(`^\\s*(?:${KEYWORD})\\s*=.*[\\s;]\\w[\\w ]*=`, 'is'),
  new RegExp(`^\\s*(?:dbname|${SECRET})\\s*=|\\s(?:${SECRET})\\s*=`, 'i'),
  new RegExp(`^[^:]*[;?&](?:${SECRET})\\s*=`, 'i'),
  // A URL that lacks its scheme: `ann:secret@db/shop`.
  /^(?!duckdb:)[\w.%-]{2,}:(?![/\\])[^@]*@/i,
  // A URL inside another, or behind a variable's name: `DATABASE_URL=postgres://ann:secret@db`.
  /[=:'"][a-z][a-z\d+.-]+:\/\/[^/]*:.*@/is,
];

function isConnectionString(text: string): boolean {
  return CONNECTION_STRINGS.some((pattern) => pattern.test(text));
}

/**
 * Whether the text names a database rather than a path. Unsupported forms count too, so that no folder is ever named
 * after one.
 */
export function isDatabaseUrl(text: string): boolean {
  return URL_START.test(text) || isConnectionString(text);
}

/**
 * Throws if a database URL is given where only a path is allowed. A later error about the path would show the password.
 */
export function refuseUrlAsPath(path: string, remedy: string): void {
  if (isDatabaseUrl(path) && !existsSync(path))
    throw new RowgateError(`A path is needed here, and not ${withoutSecrets(path)}. ${remedy}`);
}

/**
 * The URL with passwords and tokens removed. It edits the text, since a URL that does not parse still holds its
 * password.
 */
export function withoutSecrets(url: string): string {
  // Each driver has its own rules for quoting a password, so no part of such a string is safe to show.
  if (isConnectionString(url) || /^\s*jdbc:/i.test(url)) return 'a connection string';
  return url
    .replace(QUERY_SECRET, '')
    .replace(PARAMETER, (whole, name: string) => (SECRET_HEADER.test(name) ? '' : whole))
    .replace(/[?&]$/, '')
    .replace(/^([^:/]+:\/*[^:/?]*):.*@/s, '$1@');
}

/** A driver's message with the secrets replaced, since a server or a gateway may echo what it was sent. */
export function hideSecrets(message: string, secrets: readonly (string | undefined)[]): string {
  return secrets
    .flatMap((secret) => (secret ? [secret, encodeURIComponent(secret)] : []))
    .sort((a, b) => b.length - a.length)
    .reduce((text, secret) => text.replaceAll(secret, '***'), message);
}
