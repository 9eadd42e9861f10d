import { RowgateError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import { isList, isMapping, pythonText } from '../../rules/python-text.js';
import type { Argument, Arguments } from '../../rules/rule.js';

export const INDIRECT_SELECTIONS = ['eager', 'cautious', 'buildable', 'empty'] as const;

/** When a test is selected through its tables: if any is, if all are, if all are or lie upstream, or never. */
export type IndirectSelection = (typeof INDIRECT_SELECTIONS)[number];

/** One selector, such as `2+tag:daily`. */
export interface Criterion {
  readonly text: string;
  /** Undefined for a bare value. */
  readonly method: string | undefined;
  readonly value: string;
  /** How many steps to go up and down the graph. */
  readonly parents: number;
  readonly children: number;
  /** `@`: the descendants, and all their ancestors. */
  readonly childrensParents: boolean;
  readonly indirect: IndirectSelection;
}

export interface Combination {
  readonly operator: 'union' | 'intersection' | 'difference';
  readonly parts: readonly Spec[];
  readonly indirect?: IndirectSelection;
}

export type Spec = Criterion | Combination;

const CRITERION = /^(@)?(?:(\d*)\+)?(?:([\w.]+):)?(.*?)(?:\+(\d*))?$/s;

/**
 * Parses `--select` or `--exclude`.
 * @param names An exact test or table name is taken whole, even if it holds a space, comma, colon or plus.
 */
export function parseSelection(
  given: readonly string[],
  names: ReadonlySet<string>,
  indirect: IndirectSelection,
): Combination {
  const split = (text: string, separator: RegExp): string[] =>
    names.has(text) ? [text] : text.split(separator).filter(Boolean);
  const criterion = (text: string): Criterion =>
    names.has(text) ? { ...parseCriterion('', indirect), text, value: text } : parseCriterion(text, indirect);
  const parts = given
    .flatMap((entry) => split(entry, /\s+/))
    .map((word): Combination => ({ operator: 'intersection', parts: split(word, /,/).map(criterion), indirect }))
    .filter((each) => each.parts.length > 0);
  return { operator: 'union', parts, indirect };
}

function parseCriterion(text: string, indirect: IndirectSelection): Criterion {
  const [, at, up, method, value = '', down] = CRITERION.exec(text)!;
  if (at && down !== undefined) throw new RowgateError(`The selector ${text} has both @ and a final +. Keep one.`);
  const steps = (depth: string | undefined): number => (depth === undefined ? 0 : Number(depth || Infinity));
  return { text, method, value, parents: steps(up), children: steps(down), childrensParents: at === '@', indirect };
}

export function indirectSelectionOf(written: string): IndirectSelection {
  const known = INDIRECT_SELECTIONS.find((each) => each === written);
  if (known) return known;
  throw new RowgateError(`Indirect selection is one of ${INDIRECT_SELECTIONS.join(', ')}, not '${written}'.`);
}

/** Parses the selector of that name in selectors.yml. */
export function parseSelector(name: string, selectors: readonly Arguments[], indirect: IndirectSelection): Spec {
  const place = selectors.findLastIndex((selector) => selector.name === name);
  if (place < 0) {
    const names = selectors.map((selector) => pythonText(selector.name ?? null));
    const hint = didYouMean(name, names) || ` It has ${names.join(', ') || 'none'}.`;
    throw new RowgateError(`selectors.yml has no selector '${name}'.${hint}`);
  }
  const refuse = (reason: string): never => {
    throw new RowgateError(`In selectors.yml, the selector '${name}' is not valid: ${reason}.`, {
      code: 'RULES_INVALID',
    });
  };
  const listIn = (owner: Arguments, key: string): readonly Argument[] => {
    const items = owner[key];
    return isList(items) ? items : refuse(`'${key}' must be a list`);
  };
  const without = (spec: Spec, excluders: readonly Arguments[]): Spec => {
    const parts = excluders.flatMap((excluder) => listIn(excluder, 'exclude')).map(parse);
    return parts.length === 0 ? spec : { operator: 'difference', parts: [spec, { operator: 'union', parts }] };
  };
  const parse = (definition: Argument): Spec => {
    if (typeof definition === 'string') return parseCriterion(definition, indirect);
    if (!isMapping(definition)) return refuse('a definition is a text or a mapping');
    const operator = (['union', 'intersection'] as const).find((key) => key in definition);
    if (operator !== undefined) {
      if (Object.keys(definition).length > 1) refuse(`'${operator}' must stand alone. Put 'exclude' in its list`);
      const items = listIn(definition, operator);
      const excludes = (item: Argument): item is Arguments => isMapping(item) && 'exclude' in item;
      // As in dbt, an item with `exclude` only excludes, even if it has a method too.
      return without({ operator, parts: items.filter((item) => !excludes(item)).map(parse) }, items.filter(excludes));
    }
    const [only, second] = Object.entries(definition);
    const [method, value] = only && !second ? only : [definition.method, definition.value];
    if (typeof method !== 'string' || value === undefined) return refuse("a definition needs 'method' and 'value'");
    // Only an earlier selector can be named, so there is no circle.
    if (method === 'selector') return parseSelector(pythonText(value), selectors.slice(0, place), indirect);
    const steps = (key: string): number => {
      const depth = definition[`${key}_depth`] ?? null;
      if (depth !== null && !/^\d+$/.test(pythonText(depth))) refuse(`'${key}_depth' must be a whole number`);
      return definition[key] ? (depth !== null && Number(pythonText(depth))) || Infinity : 0;
    };
    const criterion: Criterion = {
      ...{ text: `${method}:${pythonText(value)}`, method, value: pythonText(value) },
      ...{ parents: steps('parents'), children: steps('children') },
      childrensParents: Boolean(definition.childrens_parents),
      indirect: indirectSelectionOf(pythonText(definition.indirect_selection ?? indirect)),
    };
    return without(criterion, 'exclude' in definition ? [definition] : []);
  };
  return parse(selectors[place]!.definition ?? null);
}

export function criteriaOf(spec: Spec): Criterion[] {
  return 'parts' in spec ? spec.parts.flatMap(criteriaOf) : [spec];
}
