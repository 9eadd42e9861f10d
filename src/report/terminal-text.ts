const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Escapes control and text direction characters, so that a terminal does not act on them. */
export function printable(text: string): string {
  return text.replaceAll(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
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
