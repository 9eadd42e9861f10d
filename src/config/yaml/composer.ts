import {
  type DocumentEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type PopEvent,
  SCALAR_STYLE,
  type ScalarEvent,
} from 'js-yaml';
import type { FileLine } from '../../rules/file-line.js';
import type { Problems } from '../problems.js';
import { listOf, mappingOf, type Route, type Setting, scalarText } from '../setting.js';
import { plainScalar } from './scalars.js';

export const MAX_DEPTH = 100;
const CORE_TAG = /^(?:!!(?:str|int|float|bool|null|timestamp|seq|map|merge))?$/;

type NodeEvent = Exclude<Event, DocumentEvent | PopEvent>;

/** Why a file can't be read any further. */
export class YamlError {
  constructor(
    readonly line: number,
    readonly message: string,
  ) {}
}

/** Builds settings from the parser's events, resolving anchors and merge keys. */
export class Composer {
  readonly #anchors = new Map<string, { setting: Setting; size: number; height: number }>();
  #next = 0;
  #offset = 0;
  #line = 1;
  #aliasedBytes = 0;
  #deepest = 0;

  constructor(
    private readonly text: string,
    private readonly events: readonly Event[],
    private readonly file: string,
    private readonly maxAliasedBytes: number,
    private readonly problems: Problems,
  ) {}

  document(): Setting | undefined {
    const roots: Setting[] = [];
    while (this.events[this.#next++]?.type === EVENT_ID.DOCUMENT) {
      while (!this.#closes()) roots.push(this.#node([]));
    }
    const [root, second] = roots.filter(({ value }) => value !== null);
    if (second)
      throw new YamlError(second.place.line, 'the file holds several documents. Join them, or split the file.');
    return root;
  }

  #closes(): boolean {
    const closes = this.events[this.#next]?.type === EVENT_ID.POP;
    if (closes) this.#next++;
    return closes;
  }

  /** Advances the line count to an offset. An empty value has no offset, and gets the line of what precedes it. */
  #moveTo(offset: number): FileLine {
    for (; this.#offset < offset; this.#offset++) {
      const character = this.text[this.#offset];
      if (character === '\n' || (character === '\r' && this.text[this.#offset + 1] !== '\n')) this.#line++;
    }
    return { file: this.file, line: this.#line };
  }

  #node(route: Route): Setting {
    const event = this.events[this.#next++] as NodeEvent;
    const anchor = this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#resolve(anchor, this.#moveTo(event.anchorStart), route.length);
    const place = this.#moveTo(event.type === EVENT_ID.SCALAR ? event.valueStart : event.start);
    const tag = this.text.slice(event.tagStart, event.tagEnd);
    if (!CORE_TAG.test(tag)) throw new YamlError(this.#moveTo(event.tagStart).line, `unknown YAML tag '${tag}'.`);
    const [sizeBefore, deepestBefore] = [this.#offset + this.#aliasedBytes, this.#deepest];
    this.#deepest = route.length;
    const setting =
      event.type === EVENT_ID.SCALAR
        ? this.#scalar(event, tag, route, place)
        : event.type === EVENT_ID.MAPPING
          ? this.#mapping(route, place)
          : this.#list(route, place);
    const size = this.#offset + this.#aliasedBytes - sizeBefore + 1;
    if (anchor !== '') this.#anchors.set(anchor, { setting, size, height: this.#deepest - route.length });
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return setting;
  }

  #resolve(name: string, { line }: FileLine, depth: number): Setting {
    const anchor = this.#anchors.get(name);
    if (anchor === undefined)
      throw new YamlError(line, `no anchor &${name} is complete before *${name}. Define it first.`);
    this.#deepest = Math.max(this.#deepest, depth + anchor.height);
    if (this.#deepest > MAX_DEPTH) throw new YamlError(line, `the YAML aliases nest more than ${MAX_DEPTH} deep.`);
    this.#aliasedBytes += anchor.size;
    if (this.#aliasedBytes <= this.maxAliasedBytes) return anchor.setting;
    const remedy = 'Raise --max-rules-size if that is intended.';
    throw new YamlError(line, `the YAML aliases expand to more than ${this.maxAliasedBytes} bytes. ${remedy}`);
  }

  #scalar(event: ScalarEvent, tag: string, route: Route, place: FileLine): Setting {
    this.#moveTo(event.valueEnd);
    const written = getScalarValue(this.text, event);
    const isText = tag === '' ? event.style !== SCALAR_STYLE.PLAIN : tag === '!!str';
    return isText ? { value: written, place, route } : { value: plainScalar(written), place, route, written };
  }

  #list(route: Route, place: FileLine): Setting {
    const items: Setting[] = [];
    while (!this.#closes()) items.push(this.#node([...route, items.length]));
    return listOf(items, place, route);
  }

  #mapping(route: Route, place: FileLine): Setting {
    const merged: [string, Setting][] = [];
    const own = new Map<string, Setting>();
    for (let index = 0; !this.#closes(); index++) {
      const key = this.#node([...route, index]);
      const name = scalarText(key);
      if (name === undefined) throw new YamlError(key.place.line, 'a key must be text.');
      const value = this.#node([...route, index]);
      if (key.written === '<<') {
        // Of several merged mappings, the first wins.
        for (const { fields } of (value.items ?? [value]).toReversed()) {
          if (!fields) throw new YamlError(key.place.line, 'a merge key (<<) takes a mapping or a list of mappings.');
          for (const entry of fields) merged.push(entry);
        }
        continue;
      }
      if (own.has(name))
        this.problems.notice(key.place, `'${name}' is written twice, and as in dbt only the last counts.`);
      // Spreading an object is several times slower, which shows in a large project.
      const { fields, items, written } = value;
      own.set(name, { value: value.value, place: key.place, fields, items, written, route: value.route });
    }
    return mappingOf(merged.length > 0 ? new Map([...merged, ...own]) : own, place, route);
  }
}
