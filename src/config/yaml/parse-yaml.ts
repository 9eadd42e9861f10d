import { isAlias, isMap, isScalar, LineCounter, type ParsedNode, parseDocument, type Scalar, type YAMLMap } from 'yaml';
import type { Place, Problems } from '../problems.js';
import { listOf, mappingOf, type Setting, scalarText } from '../setting.js';
import { plainScalar } from './scalars.js';

const MAX_DEPTH = 100;
const CORE_TAG = /^tag:yaml\.org,2002:(?:str|int|float|bool|null|timestamp|seq|map|merge)$/;
const NEEDS_QUOTES = /:\s+(?:[>!]=?\s*\d|!=|\{\{)/;

class Refusal {
  constructor(
    readonly place: Place,
    readonly message: string,
  ) {}
}

/** Reads YAML 1.1 as dbt does. Gives nothing for an empty file, or after reporting why it can't be read. */
export function parseYaml(text: string, file: string, maxBytes: number, problems: Problems): Setting | undefined {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): Place => ({ file, line: lineCounter.linePos(offset).line });
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter });
  const [error] = document.errors;
  try {
    if (error !== undefined) {
      // Later errors are mostly echoes of the first.
      const cause = error.code === 'MULTIPLE_DOCS' ? 'it holds several documents' : error.message.replace(/\.$/, '');
      throw new Refusal(placeAt(error.pos[0]), `this is not valid YAML: ${cause}.`);
    }
    if (document.contents === null) return undefined;
    return new Converter(placeAt, maxBytes, problems).convert(document.contents, 0);
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    const line = text.split('\n', refusal.place.line).at(-1) ?? '';
    const hint = NEEDS_QUOTES.test(line) ? ' Put quotes around a value that starts with >, ! or {{.' : '';
    problems.mistake(refusal.place, refusal.message + hint);
    return undefined;
  }
}

class Converter {
  readonly #anchors = new Map<string, { setting: Setting; size: number; height: number }>();
  #aliasedBytes = 0;
  #deepest = 0;

  constructor(
    private readonly placeAt: (offset: number) => Place,
    private readonly maxAliasedBytes: number,
    private readonly problems: Problems,
  ) {}

  convert(node: ParsedNode, depth: number): Setting {
    const place = this.placeAt(node.range[0]);
    if (isAlias(node)) return this.#resolve(node.source, place, depth);
    if (node.tag !== undefined && !CORE_TAG.test(node.tag)) throw new Refusal(place, `unknown YAML tag '${node.tag}'.`);
    const [aliasedBefore, deepestBefore] = [this.#aliasedBytes, this.#deepest];
    this.#deepest = 0;
    this.#reach(depth, place);
    const content = isScalar(node)
      ? scalar(node, place)
      : isMap(node)
        ? this.#mapping(node, place, depth + 1)
        : listOf(
            node.items.map((item) => this.convert(item, depth + 1)),
            place,
          );
    const setting = { ...content, syntax: node };
    if (node.anchor !== undefined) {
      const size = node.range[1] - node.range[0] + 1 + this.#aliasedBytes - aliasedBefore;
      this.#anchors.set(node.anchor, { setting, size, height: this.#deepest - depth });
    }
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return setting;
  }

  #reach(depth: number, place: Place): void {
    if (depth > MAX_DEPTH) throw new Refusal(place, `the YAML is nested more than ${MAX_DEPTH} deep. Flatten it.`);
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #resolve(name: string, place: Place, depth: number): Setting {
    const anchor = this.#anchors.get(name);
    if (anchor === undefined)
      throw new Refusal(place, `no anchor &${name} is complete before *${name}. Define it first.`);
    this.#reach(depth + anchor.height, place);
    this.#aliasedBytes += anchor.size;
    if (this.#aliasedBytes <= this.maxAliasedBytes) return anchor.setting;
    throw new Refusal(
      place,
      `the YAML aliases expand to more than ${this.maxAliasedBytes} bytes. Raise --max-rules-size if that is intended.`,
    );
  }

  #mapping(node: YAMLMap.Parsed, place: Place, depth: number): Setting {
    const merged: [string, Setting][] = [];
    const own = new Map<string, Setting>();
    for (const pair of node.items) {
      const keySetting = this.convert(pair.key, depth);
      const key = scalarText(keySetting);
      const at = this.placeAt(pair.key.range[0]);
      if (key === undefined) throw new Refusal(at, 'a key must be text.');
      const value = pair.value === null ? { value: null, place: at } : this.convert(pair.value, depth);
      if (key === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') {
        // Of several merged mappings, the first wins.
        for (const { fields } of (value.items ?? [value]).toReversed()) {
          if (fields === undefined) throw new Refusal(at, 'a merge key (<<) takes a mapping or a list of mappings.');
          for (const entry of fields) merged.push(entry);
        }
        continue;
      }
      if (own.has(key)) this.problems.notice(at, `'${key}' is written twice, and as in dbt only the last counts.`);
      own.set(key, { ...value, place: at });
    }
    return mappingOf(new Map([...merged, ...own]), place);
  }
}

function scalar(node: Scalar.Parsed, place: Place): Setting {
  const isText = node.tag === undefined ? node.type !== 'PLAIN' : node.tag.endsWith(':str');
  return isText ? { value: node.source, place } : { value: plainScalar(node.source), place, written: node.source };
}
