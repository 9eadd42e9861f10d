import { isAlias, isMap, isScalar, isSeq, type Pair, type ParsedNode, parseDocument, type YAMLMap } from 'yaml';
import type { Route } from '../../config/setting.js';
import { type ParsedEvents, parseLeniently } from '../../config/yaml/parse-yaml.js';
import { insertion, lineBreakOf, type Splice } from './splice.js';

type Edit = (text: string, node: ParsedNode, threshold: string) => Splice | undefined;

/** Finds the YAML node of a setting, with its exact offsets, and applies an edit to it. Each file is parsed once. */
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

type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

/** Sets `error_if` on an item of `data_tests`, in the style in which it is written. */
export function editTestEntry(text: string, entry: ParsedNode, threshold: string): Splice | undefined {
  const setting = `error_if: "${threshold}"`;
  if (isScalar(entry)) return expandName(text, entry, setting);
  if (!isMap(entry)) return undefined;
  const body = pairOf(entry, 'test_name') ? entry : entry.items[0]?.value;
  if (!body) return undefined;
  if (!isMap(body)) return replaceWithMapping(text, body, `config: { ${setting} }`);
  const config = pairOf(body, 'config')?.value;
  const existing = (pairOf(body, 'error_if') ?? pairOf(config, 'error_if'))?.value;
  if (existing) return replaceThreshold(text, existing, threshold);
  if (config) return isMap(config) ? addPair(text, config, [setting]) : replaceWithMapping(text, config, setting);
  return addPair(text, body, body.flow ? [`config: { ${setting} }`] : ['config:', `  ${setting}`]);
}

/** Keeps the kind of quotes. */
export function replaceThreshold(text: string, node: ParsedNode, threshold: string): Splice {
  const quote = isScalar(node) && node.type === 'QUOTE_SINGLE' ? "'" : '"';
  return replaceNode(text, node, `${quote}${threshold}${quote}`);
}

function pairOf(node: ParsedNode | null | undefined, name: string): ParsedPair | undefined {
  return isMap(node) ? node.items.findLast(({ key }) => isScalar(key) && key.source === name) : undefined;
}

function expandName(text: string, name: ParsedNode, setting: string): Splice {
  const [start, end] = name.range;
  const before = textBefore(text, start);
  if (!/^\s*-\s+$/.test(before))
    return replaceNode(text, name, `{ ${text.slice(start, end)}: { config: { ${setting} } } }`);
  const lines = onNewLines(text, before.length + 2, ['config:', `  ${setting}`]);
  const lineEnd = endOfLine(text, end);
  return { start: end, end: lineEnd, text: `:${text.slice(end, lineEnd)}${lines}` };
}

/**
 * Replaces an empty value or an alias with a mapping. The alias is merged in with `<<`, so its anchor is not edited.
 */
function replaceWithMapping(text: string, node: ParsedNode, pair: string): Splice {
  return replaceNode(text, node, `{ ${isAlias(node) ? `<<: *${node.source}, ` : ''}${pair} }`);
}

function replaceNode(text: string, node: ParsedNode, replacement: string): Splice {
  const [start] = node.range;
  const end = endOfContent(text, node);
  return end <= start ? insertion(end, ` ${replacement}`) : { start, end, text: replacement };
}

function addPair(text: string, map: YAMLMap.Parsed, lines: readonly string[]): Splice {
  const [first, last] = [map.items[0], map.items.at(-1)];
  if (first === undefined || last === undefined) return insertion(map.range[0] + 1, ` ${lines.join(' ')} `);
  const end = endOfContent(text, last.value ?? last.key);
  if (map.flow) return insertion(end, `${text[end - 1] === ':' ? ' ' : ''}, ${lines.join(' ')}`);
  return insertion(endOfLine(text, end), onNewLines(text, textBefore(text, first.key.range[0]).length, lines));
}

/** Where a node's content ends. The parser's range for a block also covers the comments and blank lines after it. */
function endOfContent(text: string, node: ParsedNode): number {
  const pair = isMap(node) && !node.flow ? node.items.at(-1) : undefined;
  const last = isSeq(node) && !node.flow ? node.items.at(-1) : (pair?.value ?? pair?.key);
  return last ? endOfContent(text, last) : text.slice(0, node.range[1]).trimEnd().length;
}

function textBefore(text: string, offset: number): string {
  return text.slice(text.lastIndexOf('\n', offset) + 1, offset);
}

function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/\r?\n|$/);
}

function onNewLines(text: string, indent: number, lines: readonly string[]): string {
  return lines.map((line) => lineBreakOf(text) + ' '.repeat(indent) + line).join('');
}
