import { plainScalar } from '../../config/yaml/scalars.js';
import { printable } from '../../report/terminal-text.js';

const WIDTH = 100;

/** Quotes text so that YAML 1.1 and 1.2 both read it back unchanged, with control characters escaped. */
export function scalar(text: string): string {
  const isPlain = /^[A-Za-z_](?:[\w /-]*\w)?$/.test(text) && plainScalar(text) === text && !/^[yn]$/i.test(text);
  if (isPlain) return text;
  if (text.includes('"') && escaped(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return escaped(JSON.stringify(text));
}

export function comment(text: string): string {
  return `# ${escaped(text)}`;
}

/** Escapes control characters, and what YAML forbids besides: a byte order mark, U+FFFE and U+FFFF. */
function escaped(text: string): string {
  return printable(text).replaceAll(/[\ufeff\ufffe\uffff]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** A key with lines below it, or nothing if there are none. */
export function block(key: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`${key}:`, ...indented(lines)];
}

export function item([first, ...rest]: readonly string[]): string[] {
  return [`- ${first}`, ...indented(rest)];
}

/** A list on one line if it fits, and otherwise with a line for each text, which diffs well. */
export function list(key: string, texts: readonly string[]): string[] {
  const scalars = texts.map(scalar);
  const line = `${key}: [${scalars.join(', ')}]`;
  return line.length <= WIDTH
    ? [line]
    : block(
        key,
        scalars.map((each) => `- ${each}`),
      );
}

/** An entry of `data_tests`. */
export function test(rule: string, name: string, args: readonly string[], config: readonly string[] = []): string[] {
  return item([
    `${rule}:`,
    ...indented([`name: ${scalar(name)}`, ...block('arguments', args), ...block('config', config)]),
  ]);
}
