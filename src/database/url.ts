const SECRET = '(?:ssl)?pass(?:word|wd)?|pwd|\\w*token|\\w*secret';
const QUERY_SECRET = new RegExp(`(?<=[?&])(?:${SECRET})=[^&]*&?`, 'gi');
const PARAMETER_SECRET = new RegExp(`;(?:${SECRET})=[^;]*`, 'gi');

/** Whether the text names a database rather than a path. An unknown scheme counts, so that it never becomes a folder. */
export function isDatabaseUrl(text: string): boolean {
  return /^(?:duckdb:|postgres(?:ql)?:|(?:jdbc:)?[a-z][a-z\d+.-]+:\/\/)/i.test(text);
}

/** The URL as it may be shown. It goes by text, since a URL that does not parse still holds its password. */
export function withoutSecrets(url: string): string {
  return url
    .replace(QUERY_SECRET, '')
    .replace(PARAMETER_SECRET, '')
    .replace(/[?&]$/, '')
    .replace(/^((?:jdbc:)?[^:/]+:\/*[^:/?]*):.*@/s, '$1@');
}
