import { fail } from '../jinja-error.js';
import { MAX_NESTING, spend } from '../limits.js';
import { SPACE } from '../python/strings.js';
import { ESCAPES } from '../syntax/parse-expression.js';
import { own } from '../values.js';

/*
 * Python's regular expressions. V8's can't be stopped when they backtrack without end, and the automaton of
 * `expression/pattern` has no groups. This matcher counts each step against the template's limit.
 */

export const FLAGS = { i: 2, m: 8, s: 16, u: 32, x: 64, a: 256 } as const;

/** `spans` holds where each group starts and ends, or -1. */
interface Subject {
  readonly text: string;
  readonly spans: number[];
}

/** Tries each way to match at `at`, until `next` accepts where one ends. */
type Step = (subject: Subject, at: number, next: (end: number) => boolean) => boolean;

/** Where the one character at `at` ends, or -1 if it does not match. */
type Single = (text: string, at: number) => number;

interface Part {
  readonly step: Step;
  /** The most characters that it can take. */
  readonly width: number;
  /** Set if it is one character of a class. */
  readonly single?: Single;
}

const CHARACTER_ESCAPE = /^\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|0[0-7]{0,2}|[0-7]{3}|.)/su;

export class Regex {
  groups = 0;
  readonly names = new Map<string, number>();
  readonly #step: Step;
  #rest: string;
  #depth = 0;

  constructor(
    readonly source: string,
    public flags: number,
  ) {
    spend(source.length * 20);
    this.#rest = source;
    this.#step = this.#choice().step;
    if (this.#rest !== '') this.#refuse('a parenthesis is not opened');
  }

  /** The spans of a match that starts at `start` and whose end is accepted. */
  matchAt(text: string, start: number, accepts: (end: number) => boolean): number[] | undefined {
    spend(this.groups / 8);
    const spans = new Array<number>(2 * this.groups + 2).fill(-1);
    spans[0] = start;
    const matched = this.#step({ text, spans }, start, (end) => {
      spans[1] = end;
      return accepts(end);
    });
    return matched ? spans : undefined;
  }

  #refuse(problem: string): never {
    return fail(`the pattern '${this.source}' is not valid: ${problem}.`);
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.#rest);
    this.#rest = this.#rest.slice(match?.[0].length);
    return match;
  }

  #has(flag: keyof typeof FLAGS): boolean {
    return (this.flags & FLAGS[flag]) !== 0;
  }

  #choice(): Part {
    const options = [this.#sequence()];
    while (this.#take(/^\|/)) options.push(this.#sequence());
    if (options.length === 1) return options[0]!;
    const width = options.reduce((most, option) => Math.max(most, option.width), 0);
    return { width, step: (subject, at, next) => options.some(({ step }) => step(subject, at, next)) };
  }

  #sequence(): Part {
    const parts: Part[] = [];
    for (this.#skipIgnored(); /^[^|)]/.test(this.#rest); this.#skipIgnored()) parts.push(this.#repeated(this.#atom()));
    if (parts.length === 1) return parts[0]!;
    const from = (index: number, subject: Subject, at: number, next: (end: number) => boolean): boolean => {
      spend(1);
      return index === parts.length
        ? next(at)
        : parts[index]!.step(subject, at, (end) => from(index + 1, subject, end, next));
    };
    return {
      width: parts.reduce((sum, { width }) => sum + width, 0),
      step: (subject, at, next) => from(0, subject, at, next),
    };
  }

  /** Comments, and flags for the whole pattern. */
  #skipIgnored(): void {
    for (;;) {
      const flags = this.#take(/^\(\?([aimsux]+)\)/);
      if (flags) this.flags |= flagsOf(flags[1]!);
      else if (!this.#take(/^\(\?#[^)]*\)/) && !(this.#has('x') && this.#take(/^(?:[ \t-\r]+|#[^\n]*)/))) return;
    }
  }

  #repeated(part: Part): Part {
    this.#skipIgnored();
    const [all, sign, least, comma, most, manner] = this.#take(/^(?:([*+?])|\{(?!\})(\d*)(,?)(\d*)\})([?+]?)/) ?? [];
    if (all === undefined) return part;
    const min = sign ? Number(sign === '+') : Number(least);
    const max = sign === '?' ? 1 : sign || (comma && !most) ? Number.POSITIVE_INFINITY : Number(most || least);
    if (min > max) this.#refuse(`${all} is backwards`);
    const step = part.single
      ? repeatSingle(part.single, min, max, manner === '?')
      : repeat(part.step, min, max, manner === '?');
    return { width: part.width * max || 0, step: manner === '+' ? atomic(step) : step };
  }

  #atom(): Part {
    if (this.#take(/^\(/)) return this.#group();
    if (this.#take(/^\[/)) return this.#class();
    if (this.#take(/^\./)) return this.#single(this.#has('s') ? '[^]' : '[^\\n]');
    if (/^[*+?]/.test(this.#rest)) this.#refuse('there is nothing to repeat');
    const anchor = this.#take(/^(?:[$^]|\\[AZbB])/)?.[0];
    if (anchor) return { width: 0, step: this.#single(this.#anchor(anchor)).step };
    const reference = this.#take(/^\\(?![0-7]{3})([1-9]\d?)/);
    return reference ? this.#reference(Number(reference[1])) : this.#single(this.#shorthand() ?? this.#character());
  }

  #anchor(written: string): string {
    if (written === '^') return this.#has('m') ? '(?<![^\\n])' : '^';
    if (written === '$') return this.#has('m') ? '(?![^\\n])' : '(?=\\n?$)';
    if (written === '\\A' || written === '\\Z') return written === '\\A' ? '^' : '$';
    const word = `[${this.#members('w')}]`;
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return written === '\\b' ? boundary : `(?!${boundary})`;
  }

  #members(letter: string): string {
    if (letter === 's') return this.#has('a') ? '\\t-\\r ' : SPACE;
    return this.#has('a') ? `\\${letter}` : letter === 'd' ? '\\p{Nd}' : '\\p{L}\\p{N}_';
  }

  #shorthand(): string | undefined {
    const letter = this.#take(/^\\([dswDSW])/)?.[1];
    return letter && `[${letter < 'a' ? '^' : ''}${this.#members(letter.toLowerCase())}]`;
  }

  /** One character, as a JavaScript escape. */
  #character(): string {
    const written =
      this.#take(CHARACTER_ESCAPE)?.[0] ?? this.#take(/^[^\\]/u)?.[0] ?? this.#refuse('it ends too early');
    const code = written.replace(/^\\/, '');
    let point = code.codePointAt(0)!;
    if (code !== written && /^[\da-zA-Z]/.test(code)) {
      if (/^\d/.test(code)) point = Number.parseInt(code, 8);
      else
        point =
          code.length > 1 ? Number.parseInt(code.slice(1), 16) : (own(ESCAPES, code)?.charCodeAt(0) ?? Number.NaN);
    }
    return point <= 0x10ffff ? `\\u{${point.toString(16)}}` : this.#refuse(`${written} is not an escape`);
  }

  #class(): Part {
    const negated = this.#take(/^\^/);
    const members: Single[] = [];
    do {
      const range = (): string => `[${this.#character()}${this.#take(/^-(?!\])/) ? `-${this.#character()}` : ''}]`;
      members.push(this.#single(this.#shorthand() ?? range()).single!);
    } while (!this.#take(/^\]/));
    const any = this.#single('[^]').single!;
    return partOf((text, at) => (members.some((member) => member(text, at) >= 0) === !negated ? any(text, at) : -1));
  }

  /** `source` is a JavaScript pattern for one character or none, which can't backtrack. */
  #single(source: string): Part {
    let native: RegExp;
    try {
      native = new RegExp(source, this.#has('i') ? 'iuy' : 'uy');
    } catch {
      return this.#refuse('a range is backwards');
    }
    return partOf((text, at) => {
      spend(1);
      native.lastIndex = at;
      return native.test(text) ? native.lastIndex : -1;
    });
  }

  #reference(group: number | undefined): Part {
    if (group === undefined || group > this.groups) this.#refuse('it refers to a group that it does not have');
    const fold = this.#has('i') ? (text: string): string => text.toLowerCase() : String;
    const step: Step = ({ text, spans }, at, next) => {
      const earlier = text.slice(spans[2 * group], spans[2 * group + 1]);
      spend(1 + earlier.length / 16);
      return (
        spans[2 * group]! >= 0 &&
        fold(text.slice(at, at + earlier.length)) === fold(earlier) &&
        next(at + earlier.length)
      );
    };
    return { width: Number.POSITIVE_INFINITY, step };
  }

  #group(): Part {
    const referred = this.#take(/^\?P=(\w+)\)/);
    if (referred) return this.#reference(this.names.get(referred[1]!));
    const [, kind, name, on = '', off = ''] = this.#take(/^\?(<?[=!]|>|P<(\w+)>|([aimsux]*)(?:-([imsx]+))?:)/) ?? [];
    if (kind === undefined && this.#rest[0] === '?') this.#refuse('rowgate does not know this kind of group');
    const group = kind === undefined || name ? ++this.groups : 0;
    if (name) this.names.set(name, group);
    if (++this.#depth > MAX_NESTING) this.#refuse(`it is nested more than ${MAX_NESTING} deep`);
    const outerFlags = this.flags;
    this.flags = (this.flags | flagsOf(on)) & ~flagsOf(off);
    const inner = this.#choice();
    this.flags = outerFlags;
    this.#depth--;
    if (!this.#take(/^\)/)) this.#refuse('a parenthesis is not closed');
    if (group > 0) return { width: inner.width, step: capture(inner.step, group) };
    if (kind!.endsWith(':')) return { width: inner.width, step: inner.step };
    return kind === '>'
      ? { width: inner.width, step: atomic(inner.step) }
      : { width: 0, step: lookAround(inner, kind!) };
  }
}

function flagsOf(letters: string): number {
  return [...letters].reduce((flags, letter) => flags | FLAGS[letter as keyof typeof FLAGS], 0);
}

function partOf(single: Single): Part {
  const step: Step = ({ text }, at, next) => {
    const end = single(text, at);
    return end >= 0 && next(end);
  };
  return { single, width: 1, step };
}

function repeat(step: Step, min: number, max: number, isLazy: boolean): Step {
  return (subject, start, next) => {
    const from = (at: number, count: number): boolean => {
      spend(1);
      // A round that takes nothing ends the loop.
      const again = (): boolean =>
        count < max && step(subject, at, (end) => (end === at && count >= min ? next(end) : from(end, count + 1)));
      if (count < min) return again();
      return isLazy ? next(at) || again() : again() || next(at);
    };
    return from(start, 0);
  };
}

/** Repeats one character without recursion, so that `.*` can cross a long text. */
function repeatSingle(single: Single, min: number, max: number, isLazy: boolean): Step {
  return ({ text }, start, next) => {
    const ends: number[] = [];
    for (let at = start, count = 0; at >= 0 && count <= max; at = single(text, at), count++) {
      if (count < min) continue;
      if (!isLazy) ends.push(at);
      else if (next(at)) return true;
    }
    return ends.findLastIndex((end) => next(end)) >= 0;
  };
}

function capture(step: Step, group: number): Step {
  return (subject, at, next) =>
    step(subject, at, (end) => {
      spend(1);
      const before = subject.spans.splice(2 * group, 2, at, end);
      if (next(end)) return true;
      subject.spans.splice(2 * group, 2, ...before);
      return false;
    });
}

/** Keeps the first way that `step` matches, and tries no other. */
function atomic(step: Step): Step {
  return (subject, at, next) => {
    spend(subject.spans.length);
    const before = [...subject.spans];
    let reached = -1;
    const matched = step(subject, at, (end) => {
      reached = end;
      return true;
    });
    if (matched && next(reached)) return true;
    Object.assign(subject.spans, before);
    return false;
  };
}

function lookAround({ step, width }: Part, kind: string): Step {
  const looks = atomic((subject, at, next) => {
    if (kind[0] !== '<') return step(subject, at, () => next(at));
    for (let start = at; start >= Math.max(0, at - 2 * width); start--) {
      if (step(subject, start, (end) => end === at && next(at))) return true;
    }
    return false;
  });
  if (kind.endsWith('=')) return looks;
  return (subject, at, next) => !looks({ ...subject, spans: [...subject.spans] }, at, () => true) && next(at);
}
