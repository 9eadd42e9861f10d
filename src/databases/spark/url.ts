import { RowgateError } from '../../data/errors.js';

export interface SparkTarget {
  readonly address: string;
  readonly tls: boolean;
  readonly token: string | undefined;
  readonly user: string;
  /** Parameters that Spark Connect does not define, such as `x-databricks-cluster-id`, travel as metadata. */
  readonly headers: ReadonlyMap<string, string>;
}

const URL_PARTS = /^sc:\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d+))?\/?((?:;[\w.-]+=[^;]*)*);?$/i;
const DEFAULT_PORT = '15002';

/** Its messages never quote the URL: one that does not parse could hold its token anywhere. */
export function parseSparkUrl(url: string): SparkTarget {
  const [, host, port = DEFAULT_PORT, rest = ''] = URL_PARTS.exec(url) ?? [];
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
  return { address: `${host}:${port}`, tls, token, user: take('user_id') ?? 'rowgate', headers };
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
