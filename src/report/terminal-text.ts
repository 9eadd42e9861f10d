const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Escapes control and text direction characters, so that a terminal does not act on them. */
export function printable(text: string): string {
  return text.replaceAll(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, spelledOut);
}

export function spelledOut(character: string): string {
  return ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** GitHub Actions obeys a line of the log that starts with `::` after any spaces, or that has `##[` anywhere. */
export function withoutCommands(text: string): string {
  return text.replaceAll(/:(?=:)(?<=^\s*:)|(?<=##)\[/gm, spelledOut);
}

/** Cuts long text. It makes a copy, since a slice would keep the whole original in memory. */
export function clipped(text: string, longest: number): string {
  return text.length <= longest ? text : `${[...text.slice(0, longest)].slice(0, -1).join('')}…`;
}

export function printableLines(text: string): string {
  return withoutCommands(text.split('\n').map(printable).join('\n'));
}

/** Intl is slow to start, so the digits are grouped here. */
export function grouped(number: number): string {
  return String(number).replace(/^-?\d+/, (whole) => whole.replaceAll(/\B(?=(\d{3})+$)/g, ','));
}

export function counted(number: number, noun: string): string {
  return `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/** JSON leaves the 8-bit control characters as they are, and some terminals obey them. */
export function jsonText(value: object, indent = 2): string {
  const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  return `${JSON.stringify(value, null, indent).replaceAll(/[\u007f-\u009f]/g, escaped)}\n`;
}
