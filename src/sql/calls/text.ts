import { TestError } from '../../data/errors.js';
import { compileLike } from '../../expression/pattern/pattern.js';
import {
  asInteger,
  type CallRenderer,
  cast,
  constantText,
  guarded,
  type Operand,
  type SqlTarget,
  sqlOf,
} from '../operand.js';
import { joinTexts } from '../render-value.js';

const plain =
  (name: string): CallRenderer =>
  (args) =>
    `${name}(${sqlOf(args).join(', ')})`;

function trimming(name: 'TRIM' | 'LTRIM' | 'RTRIM'): CallRenderer {
  return ([text, characters], { dialect }) => dialect.trim(name, text!.sql, characters?.sql ?? "' '");
}

/** Not GREATEST, which would turn NULL into the floor. */
function atLeast(floor: number, number: string): string {
  if (/^\d+$/.test(number)) return `${Math.max(floor, Number(number))}`;
  return `(CASE WHEN ${number} < ${floor} THEN ${floor} ELSE ${number} END)`;
}

function padding(name: string): CallRenderer {
  return ([text, width, fill], target) => {
    const length = atLeast(0, asInteger(width!, target));
    if (!fill) return `${name}(${text!.sql}, ${length}, ' ')`;
    const padded = `${name}(${text!.sql}, ${length}, NULLIF(${fill.sql}, ''))`;
    return `(CASE WHEN ${fill.sql} = '' THEN LEFT(${text!.sql}, ${length}) ELSE ${padded} END)`;
  };
}

/** A negative count says how many characters to leave off. */
function end(name: string): CallRenderer {
  return ([text, given], target) => {
    const count = asInteger(given!, target);
    if (/^\d+$/.test(count)) return `${name}(${text!.sql}, ${count})`;
    const rest = cast(atLeast(0, `(LENGTH(${text!.sql}) + ${count})`), { kind: 'integer', bits: 32 }, target);
    return `${name}(${text!.sql}, CASE WHEN ${count} < 0 THEN ${rest} ELSE ${count} END)`;
  };
}

/** The pattern with a backslash as its escape, before `%`, `_` and itself alone, which is all that Spark takes. */
function likePattern(pattern: Operand, escapeOperand: Operand | undefined, { dialect }: SqlTarget): string {
  const escapeCharacter = constantText(escapeOperand, 'the escape of LIKE');
  if (typeof pattern.constant !== 'string') {
    if (escapeCharacter === '\\') return pattern.sql;
    if (escapeCharacter === '') return `REPLACE(${pattern.sql}, ${dialect.text('\\')}, ${dialect.text('\\\\')})`;
    throw new TestError('a LIKE pattern with its own ESCAPE must be a constant for the test to run in a database');
  }
  // It throws for a malformed pattern.
  compileLike(pattern.constant, escapeCharacter, false);
  let escaped = false;
  const characters = [...pattern.constant].map((character) => {
    const special = escaped ? /[%_\\]/.test(character) : character === '\\';
    escaped = !escaped && character === escapeCharacter;
    return escaped ? '' : special ? `\\${character}` : character;
  });
  return dialect.text(characters.join(''));
}

export const TEXT_CALLS = {
  '||': (args) => `(${sqlOf(args).join(' || ')})`,
  concat: (args) => joinTexts(args.map(({ sql }) => `COALESCE(${sql}, '')`)),
  concat_ws: ([separator, ...parts], { dialect }) => dialect.joinWith(separator!.sql, sqlOf(parts)),
  length: plain('LENGTH'),
  lower: plain('LOWER'),
  upper: plain('UPPER'),
  initcap: ([text], { dialect }) => dialect.initcap(text!.sql),
  trim: trimming('TRIM'),
  ltrim: trimming('LTRIM'),
  rtrim: trimming('RTRIM'),
  lpad: padding('LPAD'),
  rpad: padding('RPAD'),
  // Most databases count a start below 1 from the end, where PostgreSQL counts places before the text.
  substring([text, from, given], target) {
    const start = asInteger(from!, target);
    if (!given) return `SUBSTR(${text!.sql}, ${atLeast(1, start)})`;
    const count = asInteger(given, target);
    if (/^[1-9]\d* \d+$/.test(`${start} ${count}`)) return `SUBSTR(${text!.sql}, ${start}, ${count})`;
    const length = atLeast(0, `(${start} + ${count} - ${atLeast(1, start)})`);
    const negative = `(${count} < 0 AND ${text!.sql} IS NOT NULL AND ${start} IS NOT NULL)`;
    const reasons = { "a substring's length can't be negative": negative };
    return guarded(`SUBSTR(${text!.sql}, ${atLeast(1, start)}, ${length})`, target, reasons);
  },
  left: end('LEFT'),
  right: end('RIGHT'),
  reverse: plain('REVERSE'),
  replace: plain('REPLACE'),
  regexp_replace([text, pattern, replacement, flags], { dialect }) {
    if (!dialect.replaceMatches)
      throw new TestError(`regexp_replace() can't run in ${dialect.name}: write a singular test`);
    const options = flags ? constantText(flags, 'its flags') : '';
    return dialect.replaceMatches(text!.sql, constantText(pattern, 'a regular expression'), replacement!.sql, options);
  },
  // The first place of a character counts. BigQuery refuses a second.
  translate([text, from, to], { dialect }) {
    if (typeof from!.constant !== 'string' || typeof to!.constant !== 'string')
      return `TRANSLATE(${text!.sql}, ${from!.sql}, ${to!.sql})`;
    const sources = [...from!.constant];
    const firsts = (characters: string): string =>
      dialect.text([...characters].filter((_, place) => sources.indexOf(sources[place]!) === place).join(''));
    return `TRANSLATE(${text!.sql}, ${firsts(from!.constant)}, ${firsts(to!.constant)})`;
  },
  repeat: ([text, count], target) => `REPEAT(${text!.sql}, ${atLeast(0, asInteger(count!, target))})`,
  md5: ([text], { dialect }) => dialect.md5(text!.sql),
  strpos: ([text, sought], { dialect }) => dialect.position(text!.sql, sought!.sql),
  split_part([text, separator, given], target) {
    const place = asInteger(given!, target);
    const part = (index: string): string => target.dialect.splitPart(text!.sql, separator!.sql, index);
    if (given!.constant) return part(place);
    const zero = `(${place} = 0 AND ${text!.sql} IS NOT NULL AND ${separator!.sql} IS NOT NULL)`;
    return guarded(part(`NULLIF(${place}, 0)`), target, { 'split_part counts from 1, not 0': zero });
  },
  starts_with: ([text, prefix], { dialect }) => `(${dialect.position(text!.sql, prefix!.sql)} = 1)`,
  like: ([text, pattern, escapeCharacter], target) =>
    target.dialect.like(text!.sql, likePattern(pattern!, escapeCharacter, target)),
  ilike: ([text, pattern, escapeCharacter], target) =>
    target.dialect.like(`LOWER(${text!.sql})`, `LOWER(${likePattern(pattern!, escapeCharacter, target)})`),
  regexp_like: ([text, pattern, flags], { dialect }) =>
    dialect.matches(text!.sql, constantText(pattern, 'a regular expression'), constantText(flags, 'its flags')),
} satisfies Record<string, CallRenderer>;
