import { RowgateError } from '../../data/errors.js';

export interface SparkTarget {
  /** What messages call it. */
  readonly label: string;
  readonly address: string;
  readonly tls: boolean;
  /** Asked for each call, since a token may expire. */
  readonly token: (() => Promise<string>) | undefined;
  readonly catalog: string | undefined;
  /** How long the server may be out of reach before a statement fails. */
  readonly deadlineMs: number;
  readonly user: string;
  /** Parameters that Spark Connect does not define, such as `x-databricks-cluster-id`, travel as metadata. */
  readonly headers: ReadonlyMap<string, string>;
}

const URL_PARTS = /^(\w+):\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d+))?\/?((?:;[\w.-]+=[^;]*)*);?$/i;
const DEFAULT_PORT = '15002';
const DEFAULT_DEADLINE = '600';
const LONGEST_DEADLINE = 86_400;

/** Its messages never quote the URL: one that does not parse could hold its token anywhere. */
export function parseSparkUrl(url: string): SparkTarget {
  const [, scheme, host, port = DEFAULT_PORT, rest = ''] = URL_PARTS.exec(url) ?? [];
  if (host === undefined) {
    throw new RowgateError("The Spark URL can't be read. Write it as sc://HOST:PORT/;use_ssl=true;token=TOKEN.");
  }
  const headers = new Map(rest.split(';').slice(1).map(parameter));
  const take = (name: string): string | undefined => {
    const value = headers.get(name);
    headers.delete(name);
    return value;
  };
  const token = take('token');
  const ssl = take('use_ssl')?.toLowerCase();
  if (ssl !== undefined && ssl !== 'true' && ssl !== 'false') {
    throw new RowgateError('In the Spark URL, use_ssl must be true or false.');
  }
  // A token leaves this machine unencrypted only if the URL says so.
  const tls = ssl === undefined ? token !== undefined : ssl === 'true';
  const address = `${host}:${port}`;
  return {
    label: `${scheme!.toLowerCase()}://${address}`,
    address,
    tls,
    token: token === undefined ? undefined : async () => token,
    catalog: take('catalog'),
    deadlineMs: readDeadline(take('deadline'), 'Spark'),
    user: take('user_id') ?? 'rowgate',
    headers,
  };
}

/** In milliseconds. */
export function readDeadline(given: string | undefined, database: string): number {
  const seconds = Number(given ?? DEFAULT_DEADLINE);
  if (seconds >= 1 && seconds <= LONGEST_DEADLINE) return seconds * 1000;
  throw new RowgateError(`In the ${database} URL, deadline must be a number of seconds from 1 to ${LONGEST_DEADLINE}.`);
}

function parameter(text: string): [string, string] {
  const name = text.slice(0, text.indexOf('=')).toLowerCase();
  try {
    const value = decodeURIComponent(text.slice(name.length + 1));
    if (/^[ -~]*$/.test(value)) return [name, value];
  } catch {
    // A stray percent sign gets the error below too.
  }
  throw new RowgateError(`In the Spark URL, ${name} must be printable ASCII, with % written as %25.`);
}
