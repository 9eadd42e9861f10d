import {
  DATE_FIELDS,
  type DateToken,
  hasFixedWidth,
  outlineOf,
  splitDateFormat,
} from '../../data/parse/date-format.js';
import * as Step from '../../wasm/assembly/date-steps.js';

const FIELD_STEPS: Readonly<Record<string, number>> = {
  year: Step.YEAR,
  shortYear: Step.SHORT_YEAR,
  month: Step.MONTH,
  monthName: Step.MONTH_NAME,
  day: Step.DAY_OF_MONTH,
  weekday: Step.WEEKDAY,
  hour: Step.HOUR,
  minute: Step.MINUTE,
  second: Step.SECOND,
  fraction: Step.FRACTION,
  meridiem: Step.MERIDIEM,
  zone: Step.ZONE,
  epoch: Step.EPOCH,
};

/** The commonest of the formats that data/parse/known-dates.ts reads in one way only. */
const KNOWN_FORMATS = [
  '%Y-%m-%d',
  '%d.%m.%Y',
  '%Y/%m/%d',
  '%Y%m%d',
  '%d-%b-%Y',
  '%d %b %Y',
  '%b %d, %Y',
  '%d. %m. %Y',
  '%Y.%m.%d',
];

export interface DateNotation {
  readonly steps: readonly number[];
  /** Some text in it is a number too, which is how an undeclared value would be read. */
  readonly mayBeNumber: boolean;
}

/** The ways in which the kernels may read dates. Whatever one of them takes, the exact reader reads alike. */
export interface DateNotations {
  readonly allowsIso: boolean;
  readonly others: readonly DateNotation[];
}

const ofCount = (step: number): DateNotations => ({
  allowsIso: true,
  others: [{ steps: [step, Step.END], mayBeNumber: true }],
});

const cache = new Map<string | undefined, DateNotations>([
  ['epoch_millis', ofCount(Step.EPOCH_MILLIS)],
  ['excel_serial', ofCount(Step.SERIAL)],
]);

export function dateNotationsOf(dateFormat: string | undefined): DateNotations {
  if (!cache.has(dateFormat)) {
    const known = (): DateNotation[] => KNOWN_FORMATS.map((format) => notationOf(splitDateFormat(format), true));
    cache.set(dateFormat, dateFormat ? ofFormat(splitDateFormat(dateFormat)) : { allowsIso: true, others: known() });
  }
  return cache.get(dateFormat)!;
}

function ofFormat(tokens: readonly DateToken[]): DateNotations {
  const { fields, isValid, dateEnd, rivalsIso } = outlineOf(tokens);
  const literals = tokens.map((token) => ('literal' in token ? token.literal : '')).join('');
  const has = (field: string): boolean => fields.includes(field);
  if (has('epoch'))
    return { allowsIso: tokens.length === 1, others: tokens.length === 1 ? [notationOf(tokens, false)] : [] };
  const hasStrayClock = !has('hour') && fields.some((field) => field !== 'weekday' && !DATE_FIELDS.has(field));
  const hasRivals = (has('year') && has('shortYear')) || (has('month') && has('monthName'));
  if (hasStrayClock || hasRivals || !isValid || /\d/.test(literals)) return { allowsIso: false, others: [] };

  // One format serves a table's dates and its timestamps: the time may be left out, or follow in the usual way.
  const others = [notationOf(tokens, dateEnd === tokens.length && !has('hour') && !literals.includes(':'))];
  const date = tokens.slice(0, dateEnd);
  if (has('hour') && !date.some((token) => 'field' in token && !DATE_FIELDS.has(token.field)))
    others.push(notationOf(date, false));
  // A text that starts with four digits and a dash then can't match the format, and falls back to ISO 8601.
  const [first, second] = tokens;
  const mark = second && 'literal' in second ? second.literal : '';
  const allowsIso =
    'field' in first! && mark !== '' && (first.field !== 'year' || !mark.startsWith('-')) && first.field !== 'fraction';
  return { allowsIso: allowsIso && !rivalsIso, others };
}

function notationOf(tokens: readonly DateToken[], takesClock: boolean): DateNotation {
  const steps = tokens.flatMap((token, index) => {
    if ('literal' in token) return [...Buffer.from(token.literal)];
    return [FIELD_STEPS[token.field]! + (hasFixedWidth(tokens, index) ? Step.TWO_DIGITS : 0)];
  });
  const areJoined = tokens.some((token, index) => 'field' in token && hasFixedWidth(tokens, index));
  const mayBeNumber = areJoined || tokens.filter((token) => 'field' in token).length < 3;
  return { steps: [...steps, ...(takesClock ? [Step.ANY_CLOCK] : []), Step.END], mayBeNumber };
}
