const CLASS_OR_ESCAPE = /\[(?:\\.|[^\]\\])*\]|\\./g;

/** PostgreSQL reads `\b` as a backspace. */
const BOUNDARIES: Readonly<Record<string, string>> = { '\\b': '\\y', '\\B': '\\Y' };

/** A `RegExp` in the dialect that rules are written in, where a dot matches a line break unless a flag says not. */
export function asPostgresPattern({ source, ignoreCase, multiline, dotAll }: RegExp): {
  source: string;
  flags?: string | undefined;
} {
  const dotSkipsLines = !dotAll && source.replaceAll(CLASS_OR_ESCAPE, '').includes('.');
  const lines = multiline ? (dotSkipsLines ? 'n' : 'w') : dotSkipsLines ? 'p' : '';
  return {
    source: source.replaceAll(CLASS_OR_ESCAPE, (token) => BOUNDARIES[token] ?? token),
    flags: `${ignoreCase ? 'i' : ''}${lines}` || undefined,
  };
}
