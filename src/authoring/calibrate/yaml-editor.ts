import { isMap, isSeq, type ParsedNode, parseDocument } from 'yaml';
import type { Route } from '../../config/setting.js';
import { type ParsedEvents, parseLeniently } from '../../config/yaml/parse-events.js';
import type { Splice } from './splice.js';

type Edit = (text: string, node: ParsedNode, threshold: string) => Splice | undefined;

/** Hands an edit the node of a setting, with its exact extent. Each text is parsed once. */
export class YamlEditor {
  readonly #parsed = new Map<string, ParsedEvents & { root: ParsedNode | undefined }>();

  splice(source: string, route: Route, edit: Edit, threshold: string): Splice | undefined {
    if (!this.#parsed.has(source)) {
      const parsed = parseLeniently(source);
      const root = parseDocument(parsed.text, { schema: 'failsafe', uniqueKeys: false }).contents ?? undefined;
      this.#parsed.set(source, { ...parsed, root });
    }
    const { text, padding, root } = this.#parsed.get(source)!;
    const node = route.reduce(childOf, root);
    const splice = node && edit(text, node, threshold);
    const inSource = (offset: number): number =>
      padding.reduce((left, { at, length }) => (at < offset ? left - length : left), offset);
    return splice && { ...splice, start: inSource(splice.start), end: inSource(splice.end) };
  }
}

function childOf(node: ParsedNode | undefined, index: number): ParsedNode | undefined {
  if (isMap(node)) return node.items[index]?.value ?? undefined;
  return isSeq(node) ? node.items[index] : undefined;
}
