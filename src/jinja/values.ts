import { pythonFloat } from '../rules/python-text.js';
import type { Argument } from '../rules/rule.js';
import { fail, JinjaError } from './jinja-error.js';
import { checkItems, joined, scanned, spend } from './limits.js';

/** A Python value. `bigint` is an int, `number` a float, and an array a list. */
export type Value = null | boolean | bigint | number | string | Value[] | JinjaObject;

export type Keywords = ReadonlyMap<string, Value>;

export const NO_KEYWORDS: Keywords = new Map();
/** A call of a function or a filter takes about as long as this many operations. */
const CALL_STEPS = 5;

/** Any other Python value. A template reaches only what these methods give, never a JavaScript property. */
export abstract class JinjaObject {
  /** The name of its class in Python. */
  abstract readonly type: string;

  /** Whether it passes the test `is mapping`. */
  declare readonly isMapping?: boolean;

  /** `x.name`, or undefined if it has none. */
  attribute(_name: string): Value | undefined {
    return undefined;
  }

  /** `x[key]`, or undefined if it has none. */
  item(_key: Value): Value | undefined {
    return undefined;
  }

  /** What a loop over it gives, or undefined if it can't be looped over. */
  elements(): readonly Value[] | undefined {
    return undefined;
  }

  /** Python's `str()`. */
  text(): string {
    return this.repr();
  }

  repr(): string {
    return `<${this.type}>`;
  }

  isTrue(): boolean {
    return this.elements()?.length !== 0;
  }

  /** Objects with one key are equal. Without a key, an object equals only itself. */
  key(): string | undefined {
    return undefined;
  }

  call?(args: readonly Value[], keywords: Keywords): Value;

  /** `this + other`, or `other + this` if reversed. Undefined if it has no such operation. */
  operate?(operator: string, other: Value, reversed: boolean): Value | undefined;

  /** Negative if it sorts before the other. Undefined if the two have no order. */
  compare?(other: Value): number | undefined;

  /** What a YAML setting becomes if it is this value alone. The default is its text. */
  toArgument?(): Argument;
}

/**
 * Jinja's own Undefined is empty and false, and has no attributes. A `lenient` one, which dbt uses while it parses a
 * project, gives itself for any attribute or call. A `strict` one can't be printed or looped over either.
 */
export type UndefinedMode = 'lenient' | 'strict';

/** A name that no package could supply: a method of one of dbt's objects, or of a call's result. */
const METHOD = /^(?:adapter|api|dbt|modules)\.|[)\]]\./;

export class Undefined extends JinjaObject {
  readonly type = 'Undefined';

  constructor(
    /** As written: `column`, `target.nme`. */
    readonly name: string,
    readonly mode?: UndefinedMode,
    /** A sentence that suggests a name. It is worked out only for an error. */
    private readonly hint: () => string = () => '',
  ) {
    super();
  }

  refuse(): never {
    return fail(`'${this.name}' is undefined: it is not known here.${this.hint()}`);
  }

  override attribute(): Value {
    return this.mode === 'lenient' ? this : this.refuse();
  }

  override item(): Value {
    return this.attribute();
  }

  override call(): Value {
    if (this.mode === 'lenient') return this;
    const remedy = METHOD.test(this.name) ? ' Pass' : ' Install its package with dbt deps, or pass';
    const hint = this.hint() || `${remedy} --skip-unrunnable.`;
    throw new JinjaError(`${this.name}() is not a known macro or function.${hint}`, true);
  }

  override elements(): Value[] {
    return this.mode === 'strict' ? this.refuse() : [];
  }

  override text(): string {
    return this.mode === 'strict' ? this.refuse() : '';
  }

  override repr(): string {
    return this.mode === 'strict' ? this.refuse() : 'Undefined';
  }

  override isTrue(): boolean {
    return false;
  }

  override key(): string {
    return 'Undefined';
  }
}

/** A float that was written with more digits than a double holds. It prints them all, until it is computed with. */
export class LongFloat extends JinjaObject {
  readonly type = 'float';

  constructor(private readonly digits: string) {
    super();
  }

  override repr(): string {
    return this.digits;
  }
}

export class Tuple extends JinjaObject {
  readonly type: string = 'tuple';

  constructor(readonly items: readonly Value[]) {
    super();
  }

  override elements(): readonly Value[] {
    return this.items;
  }

  override repr(): string {
    return `(${reprs(this.items)}${this.items.length === 1 ? ',' : ''})`;
  }

  override key(): string {
    return `(${joined(this.items, ',', (item) => JSON.stringify(String(hashOf(item))))})`;
  }
}

/** What `range()` or a dictionary's `keys()`, `values()` or `items()` gives. It prints as its own kind. */
export class View extends Tuple {
  constructor(
    override readonly type: string,
    items: readonly Value[],
    private readonly shown?: string,
  ) {
    super(items);
  }

  override repr(): string {
    return `${this.type}(${this.shown ?? repr([...this.items])})`;
  }
}

/** What filters such as `map` and `select` give. As in Python it is true even if empty, and can be read only once. */
export class Generator extends JinjaObject {
  readonly type = 'generator';
  readonly #source: Iterator<Value>;

  constructor(items: Iterable<Value>) {
    super();
    this.#source = items[Symbol.iterator]();
  }

  next(): Value | undefined {
    spend(1);
    return this.#source.next().value;
  }

  override elements(): Value[] {
    const rest: Value[] = [];
    for (let item = this.next(); item !== undefined; item = this.next()) checkItems(rest.push(item));
    return rest;
  }

  override isTrue(): boolean {
    return true;
  }

  override repr(): string {
    return fail("a generator has no text. Add '| list' or '| join' after the filter.");
  }
}

export class Dict extends JinjaObject {
  readonly type = 'dict';
  override readonly isMapping = true;
  readonly #pairs = new Map<Hash, [Value, Value]>();

  constructor(pairs: Iterable<readonly [Value, Value]> = []) {
    super();
    for (const [key, value] of pairs) this.set(key, value);
  }

  get size(): number {
    return this.#pairs.size;
  }

  get(key: Value): Value | undefined {
    return this.#pairs.get(hashOf(key))?.[1];
  }

  has(key: Value): boolean {
    return this.#pairs.has(hashOf(key));
  }

  set(key: Value, value: Value): void {
    const hash = hashOf(key);
    this.#pairs.set(hash, [this.#pairs.get(hash)?.[0] ?? key, value]);
    checkItems(this.size);
  }

  delete(key: Value): boolean {
    return this.#pairs.delete(hashOf(key));
  }

  clear(): void {
    this.#pairs.clear();
  }

  entries(): (readonly [Value, Value])[] {
    spend(this.size);
    return [...this.#pairs.values()];
  }

  keys(): Value[] {
    return this.entries().map(([key]) => key);
  }

  values(): Value[] {
    return this.entries().map(([, value]) => value);
  }

  override item(key: Value): Value | undefined {
    return isHashable(key) ? this.get(key) : undefined;
  }

  override elements(): Value[] {
    return this.keys();
  }

  override isTrue(): boolean {
    return this.size > 0;
  }

  override repr(): string {
    return `{${joined(this.entries(), ', ', ([key, value]) => `${repr(key)}: ${repr(value)}`)}}`;
  }
}

/** Python's set. Its order is that of insertion, where Python's is arbitrary. */
export class PySet extends JinjaObject {
  readonly type = 'set';
  readonly members = new Dict();

  constructor(items: Iterable<Value> = []) {
    super();
    for (const item of items) this.members.set(item, null);
  }

  override elements(): Value[] {
    return this.members.keys();
  }

  override repr(): string {
    return this.members.size === 0 ? 'set()' : `{${reprs(this.elements())}}`;
  }
}

/** A function that the host or the language supplies. */
export class Callable extends JinjaObject {
  readonly type = 'function';

  constructor(
    readonly name: string,
    override readonly call: (args: readonly Value[], keywords: Keywords) => Value,
  ) {
    super();
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}

/** A namespace, such as `adapter`. A getter or a function makes an attribute only when it is asked for. */
export class Attributes extends JinjaObject {
  constructor(
    readonly type: string,
    private readonly members: Readonly<Record<string, Value>> | ((name: string) => Value | undefined),
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return typeof this.members === 'function' ? this.members(name) : own(this.members, name);
  }
}

/** Looks a template's name up in a table, but never in the table's prototype. */
export function own<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** A function whose parameters, such as `'name, default?'`, are bound by position or by keyword, as in Python. */
export function define(name: string, parameters: string, body: (...args: Value[]) => Value): Callable {
  return new Callable(name, (args, keywords) => body(...bind(name, parameters, args, keywords)));
}

/** The arguments in the order of the parameters. An optional one that is absent is `undefined`. */
export function bind(name: string, parameters: string, args: readonly Value[], keywords: Keywords): Value[] {
  spend(CALL_STEPS);
  const names = parameters === '' ? [] : parameters.split(', ');
  const refuse = (problem: string): never =>
    fail(`${name}() ${problem}. It takes ${parameters.replaceAll('?', '') || 'no arguments'}.`);
  if (args.length > names.length) refuse('has too many arguments');
  const bound = [...args];
  for (const [keyword, value] of keywords) {
    const index = names.findIndex((parameter) => parameter === keyword || parameter === `${keyword}?`);
    if (index < args.length) refuse(index < 0 ? `has no argument '${keyword}'` : `has '${keyword}' twice`);
    bound[index] = value;
  }
  const missing = names.find((parameter, index) => bound[index] === undefined && !parameter.endsWith('?'));
  return missing === undefined ? bound : refuse(`needs '${missing}'`);
}

export function call(callee: Value, args: readonly Value[], keywords: Keywords = NO_KEYWORDS): Value {
  return callee instanceof JinjaObject && callee.call ? callee.call(args, keywords) : wrongType(callee, 'a function');
}

export function typeName(value: Value): string {
  if (value instanceof JinjaObject) return value.type;
  if (value === null) return 'None';
  if (Array.isArray(value)) return 'list';
  return { boolean: 'bool', bigint: 'int', number: 'float', string: 'str' }[typeof value as 'string'];
}

export function wrongType(value: Value, expected: string): never {
  return value instanceof Undefined ? value.refuse() : fail(`expected ${expected}, but found ${typeName(value)}.`);
}

/** The value as a number, if it is one. As in Python, True is 1. */
export function numeric(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  if (typeof value === 'boolean') return BigInt(value);
  return value instanceof LongFloat ? Number(value.repr()) : undefined;
}

export function expectNumber(value: Value): bigint | number {
  return numeric(value) ?? wrongType(value, 'a number');
}

/** An int that is a position or a count. */
export function expectInteger(value: Value): number {
  return typeof value === 'bigint' || typeof value === 'boolean' ? Number(value) : wrongType(value, 'an integer');
}

export function expectText(value: Value): string {
  return typeof value === 'string' ? scanned(value) : wrongType(value, 'text');
}

export function isTrue(value: Value): boolean {
  if (value instanceof JinjaObject) return value.isTrue();
  return Array.isArray(value) ? value.length > 0 : Boolean(value) || Number.isNaN(value);
}

export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof JinjaObject ? value.text() : repr(value);
}

export function repr(value: Value): string {
  spend(1);
  if (typeof value === 'string') return quote(scanned(value));
  if (typeof value === 'number') return Number.isNaN(value) ? 'nan' : pythonFloat(value);
  if (typeof value === 'bigint') return scanned(String(value));
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  return Array.isArray(value) ? `[${reprs(value)}]` : value.repr();
}

function reprs(items: readonly Value[]): string {
  return joined(items, ', ', repr);
}

const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

/** Unlike Python's, it leaves private-use characters as they are, since a host may mark its objects with them. */
function quote(text: string): string {
  const mark = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replaceAll(/[^ !#-&(-[\]-~]/gu, (character) => {
    spend(1);
    if (character === mark) return `\\${mark}`;
    return ESCAPES[character] ?? (/[\p{Cc}\p{Cf}\p{Cs}\p{Cn}\p{Z}]/u.test(character) ? escapeOf(character) : character);
  });
  return mark + escaped + mark;
}

export function escapeOf(character: string): string {
  const hex = character.codePointAt(0)!.toString(16);
  if (hex.length > 4) return `\\U${hex.padStart(8, '0')}`;
  return hex.length > 2 ? `\\u${hex.padStart(4, '0')}` : `\\x${hex.padStart(2, '0')}`;
}

/** What a loop over the value gives. A list is not copied. */
export function iterate(value: Value): readonly Value[] {
  if (typeof value === 'string' || Array.isArray(value)) {
    spend(value.length);
    return typeof value === 'string' ? [...value] : value;
  }
  const items = (value instanceof JinjaObject && value.elements()) || wrongType(value, 'a list');
  spend(items.length);
  return items;
}

/** Reads the items one at a time, so that a loop can leave an endless generator. */
export function readerOf(value: Value): Generator {
  return value instanceof Generator ? value : new Generator(iterate(value));
}

export function equals(left: Value, right: Value): boolean {
  spend(1);
  if (typeof left === 'string')
    return typeof right === 'string' && left.length === right.length && scanned(left) === right;
  if (left === right) return true;
  const [a, b] = [numeric(left), numeric(right)];
  if (a !== undefined || b !== undefined) return a !== undefined && b !== undefined && a <= b && a >= b;
  if (Array.isArray(left)) return Array.isArray(right) && sameItems(left, right);
  if (!(left instanceof JinjaObject && right instanceof JinjaObject)) return false;
  const [leftSet, rightSet] = [setOf(left), setOf(right)];
  if (leftSet && rightSet) return equals(leftSet.members, rightSet.members);
  if (left instanceof Tuple)
    return right instanceof Tuple && left.type === right.type && sameItems(left.items, right.items);
  if (left instanceof Dict) {
    if (!(right instanceof Dict) || left.size !== right.size) return false;
    return left.entries().every(([key, value]) => right.has(key) && equals(value, right.get(key)!));
  }
  return !(right instanceof Tuple) && left.key() !== undefined && left.key() === right.key();
}

/** A dictionary's keys act as a set too. */
export function setOf(value: Value): PySet | undefined {
  if (value instanceof View && value.type === 'dict_keys') return new PySet(value.items);
  return value instanceof PySet ? value : undefined;
}

function sameItems(left: readonly Value[], right: readonly Value[]): boolean {
  return left.length === right.length && left.every((item, index) => equals(item, right[index]!));
}

type Hash = string | JinjaObject;

function isHashable(value: Value): boolean {
  return !(Array.isArray(value) || value instanceof Dict || value instanceof PySet);
}

/** Equal values, such as 1, 1.0 and True, have one hash. Its first character keeps the types apart. */
function hashOf(value: Value): Hash {
  spend(1);
  if (typeof value === 'string') return `s${scanned(value)}`;
  if (!isHashable(value)) fail(`a ${typeName(value)} can't be a dictionary's key or a set's member.`);
  const number = numeric(value);
  if (number !== undefined) return scanned(`n${Number.isInteger(number) ? BigInt(number) : number}`);
  if (!(value instanceof JinjaObject)) return 'None';
  const key = value.key();
  return key === undefined ? value : `o${scanned(key)}`;
}
