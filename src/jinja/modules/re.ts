import { fail } from '../jinja-error.js';
import { bounded, spend } from '../limits.js';
import { type Methods, methodOf } from '../python/collections.js';
import { replaceEach } from '../python/format.js';
import { lengthOf } from '../python/operators.js';
import { ESCAPES } from '../syntax/parse-expression.js';
import {
  Attributes,
  call,
  Dict,
  define,
  expectInteger,
  expectText,
  Generator,
  JinjaObject,
  own,
  repr,
  Tuple,
  type Value,
} from '../values.js';
import { FLAGS, Regex } from './backtracking.js';

const FLAG_NAMES = ['ASCII A', 'IGNORECASE I', 'MULTILINE M', 'DOTALL S', 'UNICODE U', 'VERBOSE X'];

class Match extends JinjaObject {
  readonly type = 're.Match';

  constructor(
    readonly regex: Regex,
    readonly subject: string,
    readonly spans: readonly number[],
  ) {
    super();
  }

  #spanOf(group: Value): [number, number] {
    const index = typeof group === 'string' ? (this.regex.names.get(group) ?? -1) : expectInteger(group);
    if (index < 0 || index > this.regex.groups) fail(`the pattern has no group ${repr(group)}.`);
    return [this.spans[2 * index]!, this.spans[2 * index + 1]!];
  }

  /** A group that took no part in the match gives `absent`. */
  group(group: Value, absent: Value = null): Value {
    spend(1);
    const span = this.#spanOf(group);
    return span[0] < 0 ? absent : this.subject.slice(...span);
  }

  groups(absent: Value = null): Value[] {
    return Array.from({ length: this.regex.groups }, (_, index) => this.group(BigInt(index + 1), absent));
  }

  span(group: Value = 0n): bigint[] {
    return this.#spanOf(group).map((at) => BigInt(at < 0 ? at : lengthOf(this.subject.slice(0, at))));
  }

  /** Fills in a replacement's `\1` and `\g<name>`. */
  expand(template: Value): string {
    return replaceEach(expectText(template), /\\(?:g<(\w+)>|([1-9]\d?)|(.?))/gs, ([all, name, number, letter = '']) => {
      const group = name ?? number;
      if (group !== undefined) return this.group(/^\d+$/.test(group) ? BigInt(group) : group, '') as string;
      const escaped = letter === '\\' ? letter : own(ESCAPES, letter);
      return escaped ?? (/^[a-z0]?$/i.test(letter) ? fail(`${all} is not an escape in a replacement.`) : all);
    });
  }

  override attribute(name: string): Value | undefined {
    return name === 'string' ? this.subject : methodOf(MATCH_METHODS, this, name);
  }

  override item(group: Value): Value | undefined {
    return typeof group === 'string' && !this.regex.names.has(group) ? undefined : this.group(group);
  }

  override repr(): string {
    return `<re.Match object; span=${repr(new Tuple(this.span()))}, match=${repr(this.group(0n))}>`;
  }
}

const MATCH_METHODS: Methods<Match> = {
  end: ['group?', (match, group) => match.span(group)[1]],
  expand: ['template', (match, template) => match.expand(template)],
  group: [
    '*',
    (match, ...groups) =>
      groups.length > 1 ? new Tuple(groups.map((each) => match.group(each))) : match.group(groups[0] ?? 0n),
  ],
  groupdict: [
    'default?',
    (match, absent) => new Dict([...match.regex.names.keys()].map((name) => [name, match.group(name, absent)])),
  ],
  groups: ['default?', (match, absent) => new Tuple(match.groups(absent))],
  span: ['group?', (match, group) => new Tuple(match.span(group))],
  start: ['group?', (match, group) => match.span(group)[0]],
};

/** The matches from left to right, at most `limit` unless that is 0. An empty one may follow another, but not itself. */
function matchesOf(regex: Regex, subject: Value, limit: Value = 0n): Match[] {
  const [text, most] = [expectText(subject), expectInteger(limit) || Number.POSITIVE_INFINITY];
  const matches: Match[] = [];
  let emptyAt = -1;
  for (let at = 0; at <= text.length && matches.length < most; ) {
    const spans = regex.matchAt(text, at, (end) => end !== emptyAt);
    if (spans === undefined) {
      at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
      continue;
    }
    spend(4);
    matches.push(new Match(regex, text, spans));
    if (spans[1] === at) emptyAt = at;
    at = spans[1]!;
  }
  return matches;
}

function matchAtStart(regex: Regex, subject: Value, isWhole: boolean): Value {
  const text = expectText(subject);
  const spans = regex.matchAt(text, 0, (end) => !isWhole || end === text.length);
  return spans ? new Match(regex, text, spans) : null;
}

/** The text before each match, and after the last. */
function textsAround(matches: readonly Match[], text: string): string[] {
  return [...matches, undefined].map((match, index) => text.slice(matches[index - 1]?.spans[1], match?.spans[0]));
}

function substitute(regex: Regex, replacement: Value, subject: Value, limit?: Value): [string, bigint] {
  const matches = matchesOf(regex, subject, limit);
  const textOf = (match: Match): string =>
    typeof replacement === 'string' ? match.expand(replacement) : expectText(call(replacement, [match]));
  const around = textsAround(matches, expectText(subject));
  return [
    around.reduce((text, after, index) => bounded(text + textOf(matches[index - 1]!) + after)),
    BigInt(matches.length),
  ];
}

function findAll(regex: Regex, subject: Value): Value {
  const { groups } = regex;
  return matchesOf(regex, subject).map((match) =>
    groups > 1 ? new Tuple(match.groups('')) : match.group(BigInt(groups), ''),
  );
}

function split(regex: Regex, subject: Value, limit?: Value): Value {
  const matches = matchesOf(regex, subject, limit);
  return textsAround(matches, expectText(subject)).flatMap((text, index) => [
    text,
    ...(matches[index]?.groups() ?? []),
  ]);
}

/** Each is a method of a compiled pattern, and a function of the module with a pattern before and flags after. */
const OPERATIONS: Methods<Regex> = {
  findall: ['string', findAll],
  finditer: ['string', (regex, subject) => new Generator(matchesOf(regex, subject))],
  fullmatch: ['string', (regex, subject) => matchAtStart(regex, subject, true)],
  match: ['string', (regex, subject) => matchAtStart(regex, subject, false)],
  search: ['string', (regex, subject) => matchesOf(regex, subject, 1n)[0]],
  split: ['string, maxsplit?', split],
  sub: [
    'repl, string, count?',
    (regex, replacement, subject, limit) => substitute(regex, replacement, subject, limit)[0],
  ],
  subn: [
    'repl, string, count?',
    (regex, replacement, subject, limit) => new Tuple(substitute(regex, replacement, subject, limit)),
  ],
};

class Pattern extends JinjaObject {
  readonly type = 're.Pattern';

  constructor(readonly regex: Regex) {
    super();
  }

  override attribute(name: string): Value | undefined {
    const { regex } = this;
    return own({ pattern: regex.source, groups: BigInt(regex.groups) }, name) ?? methodOf(OPERATIONS, regex, name);
  }

  override repr(): string {
    return `re.compile(${repr(this.regex.source)})`;
  }
}

function compile(pattern: Value, flags: Value = 0n): Pattern {
  return pattern instanceof Pattern ? pattern : new Pattern(new Regex(expectText(pattern), expectInteger(flags)));
}

export function reModule(): Value {
  const functions = Object.entries(OPERATIONS).map(([name, [parameters, operation]]) => {
    const count = parameters.split(', ').length;
    const run = (pattern: Value, ...args: Value[]): Value =>
      operation(compile(pattern, args[count]).regex, ...args.slice(0, count)) ?? null;
    return [name, define(name, `pattern, ${parameters}, flags?`, run)];
  });
  const flags = FLAG_NAMES.flatMap((names) =>
    names.split(' ').map((name) => [name, BigInt(own(FLAGS, names.at(-1)!.toLowerCase())!)]),
  );
  return new Attributes('module re', {
    ...Object.fromEntries([...functions, ...flags]),
    compile: define('compile', 'pattern, flags?', compile),
    escape: define('escape', 'pattern', (text) =>
      replaceEach(expectText(text), /[\t-\r #$&(-+\-.?[-^{-~]/g, ([special]) => `\\${special}`),
    ),
  });
}
