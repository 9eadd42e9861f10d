import { UNUSUAL } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import type { Moment } from '../../data/value.js';
import { isNumber, isText } from '../../expression/binding/types.js';
import type { Typed } from '../../expression/tree.js';
import { MOMENT_FORMS } from '../../wasm/spans.js';
import type { CellReader } from '../records/cell-reader.js';
import { hasVectorScale, MAX_VECTOR_SCALE, markOutOfRange } from '../records/number-reading.js';
import { apply, type NumberVector } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { Calendar } from './calendar.js';
import { compileCells, isPlainColumn, numbersInTurn } from './inferred.js';
import type { Compiler, NumberKernel, TextKernel } from './kernel.js';
import { chooseNumbers, compare, round, TRIED_SCALE, toDecimals, wholes } from './numbers.js';
import { chooseTexts, constantTexts, mapTexts } from './texts.js';
import { EQUAL, findNullTruths } from './truths.js';

type Cast = Typed & { kind: 'cast' };

export function castToNumbers({ arg, type }: Cast, compile: Compiler): NumberKernel | undefined {
  if (type.kind === 'interval') return arg.type.kind === 'interval' ? compile.numbers(arg) : undefined;
  if (isText(arg.type)) return parse(arg, type, compile);
  if (type.kind === 'float') return compile.floats(arg);
  const numbers = compile.numbers(arg);
  if (!isNumber(type)) {
    const [from, to] = [arg.type.kind, type.kind] as [Moment['kind'], Moment['kind']];
    return (records) => wholes(new Calendar(records).convert(numbers(records).values, from, to));
  }
  const isFloat = arg.type.kind === 'float';
  if (type.kind === 'decimal' && type.scale === undefined) {
    if (type.precision !== undefined) return undefined;
    return isFloat ? (records) => toDecimals(numbers(records), TRIED_SCALE, records.temporary) : numbers;
  }
  const places = type.kind === 'decimal' ? type.scale! : 0;
  if (places >= MAX_VECTOR_SCALE) return undefined;
  return (records) => {
    const { temporary } = records;
    const given = numbers(records);
    const { values } =
      isFloat && type.kind === 'integer'
        ? wholes(apply('scaleNumbers', round(given, 'roundHalfEven', 0, temporary).values, 1, temporary))
        : round(isFloat ? toDecimals(given, places + 1, temporary) : given, 'roundHalfAway', places, temporary);
    markOutOfRange(values, places, type);
    return { values, scale: places };
  };
}

function parse(text: Typed, type: DataType, compile: Compiler): NumberKernel {
  const cells = compileCells(text, compile);
  const asDeclared = (reader: CellReader, records: Records): NumberVector =>
    isPlainColumn(text)
      ? records.column(text.name).numbersAs(type, records.layout.parseOptions)!
      : reader.read(type)!.vector;
  const read = type.kind === 'date' ? numbersInTurn([datesOfTimestamps, datesOfInstants, asDeclared]) : asDeclared;
  return (records) => read(cells(records), records);
}

/** A cast, unlike a declared column, takes the date out of a timestamp. */
function datesOfTimestamps(cells: CellReader, records: Records): NumberVector {
  return wholes(new Calendar(records).midnight(cells.spelling('timestamp').values));
}

/** At midnight it is the date as written, and otherwise that in the table's zone. This takes those that agree. */
function datesOfInstants(cells: CellReader, records: Records): NumberVector {
  const [calendar, { length, temporary }] = [new Calendar(records), records];
  const written = wholes(calendar.midnight(cells.spelling('wall-clock').values));
  const zoned = wholes(calendar.convert(cells.spelling('instant').values, 'instant', 'date'));
  const unknown = wholes(temporary.filledNumbers(length, UNUSUAL));
  return chooseNumbers(compare(written, zoned, EQUAL, temporary), written, unknown, temporary);
}

export function castToTexts({ arg, type }: Cast, compile: Compiler): TextKernel | undefined {
  if (type.kind === 'text' && type.uuid)
    return arg.type.kind === 'text' && arg.type.uuid ? compile.texts(arg) : undefined;
  const texts = isText(arg.type) ? compile.texts(arg) : format(arg, compile);
  if (!texts || type.kind !== 'text' || type.maxLength === undefined) return texts;
  return (records) => {
    const counts = [records.temporary.filledNumbers(records.length, type.maxLength!)];
    return mapTexts('leftTexts', { texts: [texts(records)], counts }, records);
  };
}

/** A float has no kernel, and nor has a decimal whose values each keep their own scale. */
function format(node: Typed, compile: Compiler): TextKernel | undefined {
  const { type } = node;
  if (type.kind === 'boolean') {
    const [truths, [yes, no, nulls]] = [compile.truths(node), ['true', 'false', null].map(constantTexts)];
    return (records) => {
      const [given, { temporary }] = [truths(records), records];
      const words = chooseTexts(given, yes!(records), no!(records), temporary);
      return chooseTexts(findNullTruths(given, temporary), nulls!(records), words, temporary);
    };
  }
  const form = MOMENT_FORMS[type.kind];
  if (form === undefined && type.kind !== 'integer' && !(type.kind === 'decimal' && hasVectorScale(type)))
    return undefined;
  const numbers = compile.numbers(node);
  return (records) => {
    const { values, scale } = numbers(records);
    const counts = [values, records.temporary.filledNumbers(records.length, form ?? scale)];
    return mapTexts(form === undefined ? 'formatNumbers' : 'formatMoments', { counts }, records);
  };
}
