import { plainScalar } from '../../config/yaml/scalars.js';
import { printable } from '../../report/terminal-text.js';

const WIDTH = 100;

/** Text that every YAML reader, 1.1 or 1.2, reads back as the same text, and that can't steer a terminal. */
export function scalar(text: string): string {
  const isPlain = /^[A-Za-z_](?:[\w /-]*\w)?$/.test(text) && plainScalar(text) === text && !/^[yn]$/i.test(text);
  if (isPlain) return text;
  if (text.includes('"') && escaped(text) === text) return `'${text.replaceAll("'", "''")}'`;
  return escaped(JSON.stringify(text));
}

export function comment(text: string): string {
  return `# ${escaped(text)}`;
}

/** YAML also forbids a byte order mark and the two noncharacters. */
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
