import { printable } from '../terminal-text.js';

/** HTML that is safe to paste. Text becomes one only by being escaped. */
export class Markup {
  constructor(readonly source: string) {}

  get bytes(): number {
    return Buffer.byteLength(this.source);
  }
}

type Hole = Markup | string | number | false | null | undefined | readonly Hole[];

/** Escapes every hole that is not markup, for text or a quoted attribute. Control characters are spelt out. */
export function html(parts: TemplateStringsArray, ...holes: Hole[]): Markup {
  return new Markup(parts.map((part, place) => part.replaceAll(/\n\s*/g, '\n') + filled(holes[place])).join(''));
}

function filled(hole: Hole): string {
  if (hole instanceof Markup) return hole.source;
  if (hole === false || hole === null || hole === undefined) return '';
  if (typeof hole === 'object') return hole.map(filled).join('');
  return printable(String(hole)).replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A share of a drawing's width or height. */
export function along(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}
