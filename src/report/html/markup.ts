import { printable } from '../terminal-text.js';

/** HTML that is safe to insert into a page. Plain text must be escaped to become `Markup`. */
export class Markup {
  constructor(readonly source: string) {}

  get bytes(): number {
    return Buffer.byteLength(this.source);
  }
}

type Hole = Markup | string | number | false | null | undefined | readonly Hole[];

/**
 * A template tag that escapes every value but `Markup`, for text or a quoted attribute. Control characters are escaped
 * too.
 */
export function html(parts: TemplateStringsArray, ...holes: Hole[]): Markup {
  return new Markup(parts.map((part, index) => part.replaceAll(/\n\s*/g, '\n') + filled(holes[index])).join(''));
}

function filled(hole: Hole): string {
  if (hole instanceof Markup) return hole.source;
  if (hole === false || hole === null || hole === undefined) return '';
  if (typeof hole === 'object') return hole.map(filled).join('');
  return printable(String(hole)).replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Formats a share as an SVG percentage. */
export function along(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}
