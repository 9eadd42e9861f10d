import { type Code, joinCode, js, type Program } from '../../data/code.js';
import { compareValues } from '../../data/compare-values.js';
import { type DataType, DECIMAL } from '../../data/data-type.js';
import { hasAmountMarks } from '../../data/parse/amount.js';
import { standardNumeral } from '../../data/parse/numeral.js';
import { fixedOffset, offsetsOf } from '../../data/time-zone.js';
import { Interval, type Value } from '../../data/value.js';
import { isDateLike, isExact, isNumber, isText } from '../../expression/binding/types.js';
import { compileEvaluator } from '../../expression/evaluate.js';
import type { Call } from '../../expression/functions/definition.js';
import { codePointCount } from '../../expression/functions/text.js';
import { compileLike, compileRegex, type Pattern } from '../../expression/pattern/pattern.js';
import { columnsOf, RowFault, type Typed } from '../../expression/tree.js';
import { tenToThe } from '../../formats/columnar/doubles.js';
import { isLiteral, isNull, valueText } from '../../formats/objects/value-text.js';
import { type FieldCode, readExactly } from './field-code.js';
import * as plain from './plain-values.js';
import { isAmong, matches } from './text-code.js';

/** Each step of an estimate adds a little to its error. */
const MOST_ESTIMATED_STEPS = 16;

/** Gives a call's code, or undefined to leave it to the exact evaluator. */
type Generator = (call: Call, code: ExpressionCode) => Code | undefined;

/**
 * Generates expressions over plain values. One that meets a value with no plain form clears the variable `sure`, and its
 * condition is then left to the exact evaluator.
 */
export class ExpressionCode {
  /** To declare at the top of the function. */
  readonly variables: Code[] = [js`sure`];

  constructor(
    private readonly program: Program,
    readonly fields: FieldCode,
  ) {}

  get timezone(): string {
    return this.fields.layout.parseOptions.timezone;
  }

  /** The value, or NaN if it has no plain form or can't be computed. */
  whole(node: Typed): Code {
    const result = this.variable();
    return js`(sure = true, ${result} = ${this.value(node)}, sure ? ${result} : ${this.exact(node)})`;
  }

  value(node: Typed): Code {
    return this.shortcut(node) ?? this.checked(this.exact(node));
  }

  use(value: unknown): Code {
    return this.program.use(value);
  }

  variable(): Code {
    this.variables.push(this.program.name());
    return this.variables.at(-1)!;
  }

  /** For code that may give NaN. */
  checked(code: Code): Code {
    const result = this.variable();
    // V8 leaves out a branch with a call that was never made. With a plain null in it, every number would be boxed.
    return js`((${result} = ${code}) === ${result} ? ${result} : (sure = false, ${this.use(noValue)}()))`;
  }

  /** NULL if any operand is. All are evaluated first, since any may fault. */
  strict(operands: readonly (Typed | Code)[], compute: (...values: Code[]) => Code): Code {
    const steps: Code[] = [];
    const nulls = [js`false`];
    const values = operands.map((operand) => {
      const code = 'kind' in operand ? this.value(operand) : operand;
      if ('kind' in operand && (constantOf(operand) ?? null) !== null) return code;
      const value = this.variable();
      steps.push(js`${value} = ${code},`);
      nulls.push(js`${value} === null`);
      return value;
    });
    return js`(${steps} ${joinCode(nulls, js` || `)} ? null : ${compute(...values)})`;
  }

  /** The caller's value of an undeclared field, with null for none. */
  undeclared(node: Typed): Code | undefined {
    const isUndeclared = node.kind === 'column' && node.type.kind === 'untyped';
    return isUndeclared ? js`(${this.fields.field(node.name).raw} ?? null)` : undefined;
  }

  /** An undeclared field, read as the type. */
  spelled(node: Typed, type: DataType): Code | undefined {
    const { fields } = this;
    const raw = this.undeclared(node);
    const value = this.variable();
    const read = raw && fields.shortcut(value, type, fields.layout.parseOptions);
    return read && js`((${value} = ${raw}) === null ? null : ${this.checked(read)})`;
  }

  /** A date or timestamp as another kind of them. */
  convert(moment: Code, from: DataType['kind'], to: DataType['kind']): Code {
    if (from === to) return moment;
    const offsets = this.use(offsetsOf(this.timezone));
    const local = from === 'instant' ? js`${this.use(plain.toLocal)}(${moment}, ${offsets})` : moment;
    if (to === 'instant') return js`${this.use(plain.toInstant)}(${local}, ${offsets})`;
    return to === 'date' ? js`${this.use(plain.wholeUnits)}(${local}, ${plain.DAY}) * ${plain.DAY}` : local;
  }

  private shortcut(node: Typed): Code | undefined {
    switch (node.kind) {
      case 'constant': {
        const value = constantOf(node);
        if (value === undefined) return undefined;
        // A date may come from the clock, and the source should stay the same as that moves.
        return isDateLike(node.type) ? js`${this.use([value])}[0]` : js`${value}`;
      }
      case 'column': {
        const field = this.fields.field(node.name);
        const { raw } = field;
        field.isUsed = true;
        if (node.type.kind === 'untyped')
          return js`(typeof ${raw} === 'string' ? ${raw} : ${this.use(valueText)}(${raw}, ${this.timezone}))`;
        return isText(node.type) ? field.plain : this.checked(field.plain);
      }
      case 'call':
        return Object.hasOwn(CALLS, node.name) ? CALLS[node.name]!(node, this) : undefined;
      case 'cast':
        return this.cast(node.arg, node.type);
      case 'case': {
        const { branches, otherwise, type } = node;
        if (![otherwise, ...branches.map(({ result }) => result)].every((each) => keepsForm(each.type, type)))
          return undefined;
        const choices = branches.map(({ when, result }) => js`${this.value(when)} === true ? ${this.value(result)} :`);
        return js`(${choices} ${this.value(otherwise)})`;
      }
      default:
        return undefined;
    }
  }

  private cast(arg: Typed, to: DataType): Code | undefined {
    const isSized = Object.entries(to).some(([key, size]) => key !== 'kind' && size !== undefined);
    if (!isSized && keepsForm(arg.type, to)) return this.value(arg);
    if (!isDateLike(arg.type) || !isDateLike(to)) return this.spelled(arg, to);
    return this.strict([arg], (moment) => this.checked(this.convert(moment, arg.type.kind, to.kind)));
  }

  /** Calls the exact evaluator. */
  private exact(node: Typed): Code {
    const { layout } = this.fields;
    const { timezone } = this;
    const names = columnsOf(node);
    const fields = names.map((name) => this.fields.field(name));
    const evaluate = compileEvaluator(node, layout.plan.scope.clock, layout.parseOptions);
    let raws: readonly unknown[] = [];
    const read = (name: string): Value => {
      const place = names.indexOf(name);
      return readExactly(raws[place], fields[place]!.layout) as Value;
    };
    read.isNumber = (name: string): boolean => {
      const raw = raws[names.indexOf(name)];
      return isLiteral(raw) && standardNumeral(valueText(raw, timezone) ?? '', {}) !== undefined;
    };
    const compute = (...given: unknown[]): plain.Plain => {
      raws = given;
      try {
        return plain.toPlain(evaluate(read));
      } catch (fault) {
        if (fault instanceof RowFault) return Number.NaN;
        throw fault;
      } finally {
        raws = [];
      }
    };
    return js`${this.use(compute)}(${fields.map(({ raw }) => js`${raw},`)})`;
  }
}

const noValue = (): null => null;

/** Undefined unless it is a constant that has a plain form. */
function constantOf(node: Typed | undefined): plain.Plain | undefined {
  const value = node?.kind === 'constant' ? plain.toPlain(node.value) : undefined;
  return Number.isNaN(value) ? undefined : value;
}

/** Whether a plain value stays the same when it is widened. */
function keepsForm(from: DataType, to: DataType): boolean {
  if (from.kind === to.kind || (isText(from) && isText(to))) return true;
  if (isExact(from)) return to.kind === 'decimal' || to.kind === 'float';
  return from.kind === 'date' && to.kind === 'timestamp';
}

function connective(decisive: boolean): Generator {
  return ({ args }, code) => {
    const [value, result] = [code.variable(), code.variable()];
    const steps = args.map(
      (arg) =>
        js`(${value} = ${code.value(arg)}) === ${decisive} || (${value} === null && (${result} = null, false)) ||`,
    );
    return js`(${result} = ${!decisive}, ${steps} false ? ${decisive} : ${result})`;
  };
}

function equality(operator: Code): Generator {
  return ({ args }, code) => code.strict(args, (a, b) => js`${a} ${operator} ${b}`);
}

function ordering(operator: Code): Generator {
  return ({ args }, code) => {
    const bySign = (operands: readonly (Typed | Code)[], difference: (a: Code, b: Code) => Code): Code =>
      code.strict(operands, (a, b) => js`${code.checked(difference(a, b))} ${operator} 0`);
    if (args[0]!.type.kind === 'untyped') {
      const { decimal, thousands, dateFormat, timezone } = code.fields.layout.parseOptions;
      const raws = args.flatMap((arg) => code.undeclared(arg) ?? []);
      const hasOptions =
        (decimal ?? thousands ?? dateFormat) !== undefined || hasAmountMarks(code.fields.layout.parseOptions);
      if (raws.length < 2 || hasOptions) return undefined;
      return bySign(
        raws,
        (a, b) => js`${code.use(plain.inferredDifference)}(${a}, ${b}, ${code.use(offsetsOf(timezone))})`,
      );
    }
    if (isText(args[0]!.type)) return bySign(args, (a, b) => js`${code.use(compareValues)}(${a}, ${b})`);
    if (!args.some((arg) => hasQuotient(arg))) return code.strict(args, (a, b) => js`${a} ${operator} ${b}`);
    const estimates = args.map((arg) => estimate(arg, code, MOST_ESTIMATED_STEPS));
    return bySign(estimates, (a, b) => js`${code.use(plain.clearDifference)}(${a}, ${b})`);
  };
}

/** A quotient of decimals has too many digits for a plain value, but an estimate of it mostly settles a comparison. */
function hasQuotient(node: Typed): node is Call {
  if (node.kind !== 'call' || node.type.kind !== 'decimal') return false;
  return node.name === '/' || (node.name === '*' && node.args.some(hasQuotient));
}

function estimate(node: Typed, code: ExpressionCode, steps: number): Code {
  if (steps < 1 || !hasQuotient(node)) return code.value(node);
  const operands = node.args.map((arg) => estimate(arg, code, steps / 2));
  return code.strict(operands, (a, b) => code.checked(floatProduct(node.name, a, b, code)));
}

function floatProduct(name: string, a: Code, b: Code, code: ExpressionCode): Code {
  return js`${code.use(plain.moderate)}(${a} ${name === '*' ? js`*` : js`/`} ${b}, ${a} === 0 || ${b} === 0)`;
}

function sum(sign: 1 | -1): Generator {
  return ({ args, type }, code) => {
    const compute = (operands: readonly (Typed | Code)[], add: (a: Code, b: Code) => Code): Code =>
      code.strict(operands, (a, b) => code.checked(add(a, js`${sign} * ${b}`)));
    const addDecimals = (a: Code, b: Code): Code => js`${code.use(plain.addDecimals)}(${a}, ${b})`;
    const addWholes = (a: Code, b: Code): Code => js`${code.use(plain.safe)}(${a} + ${b})`;
    const [left, right] = args as [Typed, Typed];
    if (left.type.kind === 'untyped') {
      const numbers = type.kind === 'decimal' ? args.flatMap((arg) => code.spelled(arg, DECIMAL) ?? []) : [];
      return numbers.length === 2 ? compute(numbers, addDecimals) : undefined;
    }
    if (args.every((arg) => isNumber(arg.type))) {
      if (type.kind === 'float') return compute(args, (a, b) => js`${code.use(plain.numberOf)}(${a} + ${b})`);
      return compute(args, type.kind === 'integer' ? addWholes : addDecimals);
    }
    if (!isDateLike(left.type)) return undefined;
    if (right.type.kind === 'integer')
      return compute(args, (a, days) => addWholes(a, js`${code.use(plain.safe)}(${days} * ${plain.DAY})`));
    if (isDateLike(right.type))
      return compute(args, (a, b) => js`${addWholes(a, b)} / ${type.kind === 'integer' ? plain.DAY : 1}`);
    // Months differ in length, and so do the days of most zones.
    if (right.kind !== 'constant' || !(right.value instanceof Interval) || right.value.months !== 0) return undefined;
    const isEven = left.type.kind !== 'instant' || right.value.days === 0 || fixedOffset(code.timezone) !== undefined;
    return isEven ? compute(args, addWholes) : undefined;
  };
}

const product: Generator = ({ name, args, type }, code) => {
  if (!isNumber(type) || (type.kind === 'decimal' && name === '/')) return undefined;
  const compute = (a: Code, b: Code): Code => {
    if (type.kind === 'decimal')
      return js`${code.use(name === '*' ? plain.multiplyDecimals : plain.remainderOfDecimals)}(${a}, ${b})`;
    if (name === '%') return js`${a} % ${b}`;
    if (type.kind === 'float') return floatProduct(name, a, b, code);
    return name === '*' ? js`${code.use(plain.safe)}(${a} * ${b})` : js`(${a} - ${a} % ${b}) / ${b}`;
  };
  return code.strict(args, (a, b) => code.checked(compute(a, b)));
};

/** A function of one number that is as exact on a double as on the decimal that it prints. */
function ofNumber(compute: Code): Generator {
  return ({ args, type }, code) =>
    args.length === 1 && isNumber(type) ? code.strict(args, (value) => js`${compute}(${value})`) : undefined;
}

function matching(compile: (pattern: string, option: string) => Pattern): Generator {
  return ({ args }, code) => {
    const [, pattern, option] = args.map(constantOf);
    if (typeof pattern !== 'string' || typeof option !== 'string') return undefined;
    return code.strict([args[0]!], (text) => matches(text, compile(pattern, option), code));
  };
}

const PRINTABLE_ASCII = /^[ -~]*$/;

/** For text in which each character is one code unit, and has one other case. */
function ofAscii(compute: (...args: Code[]) => Code, applies = (_: readonly Typed[]) => true): Generator {
  return ({ args }, code) => {
    if (!applies(args)) return undefined;
    const isAscii = code.use(PRINTABLE_ASCII);
    return code.strict(args, (...values) =>
      code.checked(js`${isAscii}.test(${values[0]!}) ? ${compute(...values)} : NaN`),
    );
  };
}

const isAlone = (args: readonly Typed[]): boolean => args.length === 1;
const arePositive = (args: readonly Typed[]): boolean => args.slice(1).every((arg) => Number(constantOf(arg)) > 0);

const DATE_PARTS: Readonly<Record<string, (date: Code) => Code>> = {
  year: (date) => js`${date}.getUTCFullYear()`,
  month: (date) => js`(${date}.getUTCMonth() + 1)`,
  day: (date) => js`${date}.getUTCDate()`,
  dow: (date) => js`${date}.getUTCDay()`,
  isodow: (date) => js`(${date}.getUTCDay() || 7)`,
  hour: (date) => js`${date}.getUTCHours()`,
  minute: (date) => js`${date}.getUTCMinutes()`,
};

const CALLS: Readonly<Record<string, Generator>> = {
  and: connective(false),
  or: connective(true),
  not: ({ args }, code) => code.strict(args, (value) => js`!${value}`),
  is_null({ args: [arg] }, code) {
    if (arg!.kind !== 'column') return js`(${code.value(arg!)} === null)`;
    const { raw, plain } = code.fields.field(arg!.name);
    if (arg!.type.kind !== 'untyped') return js`(${plain} === null)`;
    return js`(typeof ${raw} !== 'string' && typeof ${raw} !== 'number' && ${code.use(isNull)}(${raw}))`;
  },

  '=': equality(js`===`),
  '<>': equality(js`!==`),
  '<': ordering(js`<`),
  '<=': ordering(js`<=`),
  '>': ordering(js`>`),
  '>=': ordering(js`>=`),
  is_distinct: ({ args: [a, b] }, code) => js`(${code.value(a!)} !== ${code.value(b!)})`,
  in({ args: [tested, ...items] }, code) {
    const constants = items.map(constantOf);
    if (constants.includes(undefined)) return undefined;
    const otherwise = constants.includes(null) ? null : false;
    const listed = constants.filter((item) => item !== null) as plain.Plain[];
    return code.strict([tested!], (value) => js`(${isAmong(value, listed, code)} || ${otherwise})`);
  },

  coalesce: ({ args, type }, code) =>
    args.every((arg) => keepsForm(arg.type, type))
      ? js`(${args.map((arg) => js`${code.value(arg)} ??`)} null)`
      : undefined,
  nullif({ args: [a, b] }, code) {
    const value = code.variable();
    return js`((${value} = ${code.value(a!)}) === ${code.value(b!)} ? null : ${value})`;
  },

  '+': sum(1),
  '-': sum(-1),
  '*': product,
  '/': product,
  '%': product,
  negate: ofNumber(js`-`),
  abs: ofNumber(js`Math.abs`),
  sign: ofNumber(js`Math.sign`),
  floor: ofNumber(js`Math.floor`),
  ceil: ofNumber(js`Math.ceil`),
  trunc: ofNumber(js`Math.trunc`),
  round({ args: [value, written], type }, code) {
    const places = written ? constantOf(written) : 0;
    if (type.kind !== 'decimal' || typeof places !== 'number' || places < 0 || places > 15) return undefined;
    return code.strict([value!], (a) => code.checked(js`${code.use(plain.roundDecimal)}(${a}, ${tenToThe(places)})`));
  },

  like: matching((pattern, escapeCharacter) => compileLike(pattern, escapeCharacter, false)),
  ilike: matching((pattern, escapeCharacter) => compileLike(pattern, escapeCharacter, true)),
  regexp_like: matching(compileRegex),
  '||': ({ args }, code) => code.strict(args, (a, b) => js`${a} + ${b}`),
  length: ({ args }, code) => code.strict(args, (text) => js`${code.use(codePointCount)}(${text})`),
  starts_with: ({ args }, code) => code.strict(args, (text, prefix) => js`${text}.startsWith(${prefix})`),
  lower: ofAscii((text) => js`${text}.toLowerCase()`),
  upper: ofAscii((text) => js`${text}.toUpperCase()`),
  trim: ofAscii((text) => js`${text}.trim()`, isAlone),
  ltrim: ofAscii((text) => js`${text}.trimStart()`, isAlone),
  rtrim: ofAscii((text) => js`${text}.trimEnd()`, isAlone),
  strpos: ofAscii((text, sought) => js`${text}.indexOf(${sought}) + 1`),
  left: ofAscii((text, count) => js`${text}.slice(0, ${count})`),
  right: ofAscii((text, count) => js`${text}.slice(-${count})`, arePositive),
  substring: ofAscii(
    (text, from, count = js`Infinity`) => js`${text}.slice(${from} - 1, ${from} - 1 + ${count})`,
    arePositive,
  ),

  extract({ args: [name, value] }, code) {
    const part = DATE_PARTS[constantOf(name) as string];
    if (part === undefined || !isDateLike(value!.type)) return undefined;
    const millis = (moment: Code): Code =>
      js`${code.use(plain.wholeUnits)}(${code.convert(moment, value!.type.kind, 'timestamp')}, 1e6) * 1000`;
    return code.strict([value!], (moment) => code.checked(part(js`new Date(${millis(moment)})`)));
  },
};
