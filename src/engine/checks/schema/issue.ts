/** A key of an object, or the index of an element. */
export type Step = string | number;

/** One thing that a schema finds wrong with a record. */
export interface Issue {
  readonly path: readonly Step[];
  /** Follows the value's name and text directly, so it begins with a space or a colon. */
  readonly complaint: string;
  /** If the value is of the wrong type, or is none of some constants: what would have done. */
  readonly expected?: { readonly kind: 'type' | 'constant'; readonly choices: readonly string[] } | undefined;
  /** The caller's own code wrote the complaint, and may have quoted any value of the record. */
  readonly mayQuoteRecord?: boolean | undefined;
}

const LONGEST_LIST = 10;

/** `items[2].qty`. */
export function formatPath(path: readonly Step[]): string {
  return path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at === 0 ? step : `.${step}`)).join('');
}

export function under(path: readonly Step[], issues: readonly Issue[]): Issue[] {
  return issues.map((issue) => ({ ...issue, path: [...path, ...issue.path] }));
}

/**
 * Explains a union of which every alternative has failed. Where the value's type or a tag shows which alternative was
 * meant, the issues are that one's. Otherwise there is one issue, which says what is allowed.
 * @param alternatives The issues of each, with paths from the union's value.
 */
export function unionIssues(alternatives: readonly (readonly Issue[])[]): readonly Issue[] {
  const ofItsType = alternatives.filter((issues) => mismatchAt('', issues) === undefined);
  if (ofItsType.length === 0) return [noneOf(alternatives.map((issues) => mismatchAt('', issues)!))];
  if (ofItsType.length === 1) return ofItsType[0]!;

  const tags = ofItsType.flat().filter(({ path, expected }) => path.length === 1 && expected?.kind === 'constant');
  const names = [...new Set(tags.map(({ path }) => formatPath(path)))];
  const accepting = names.map((name) => ofItsType.filter((issues) => mismatchAt(name, issues) === undefined));
  const meant = accepting.find(({ length }) => length === 1);
  if (meant) return meant[0]!;
  const unknownTag = names[accepting.findIndex(({ length }) => length === 0)];
  if (unknownTag !== undefined) return [noneOf(ofItsType.map((issues) => mismatchAt(unknownTag, issues)!))];

  const shared = ofItsType[0]!.filter((issue) =>
    ofItsType.every((issues) => issues.some((other) => describe(other) === describe(issue))),
  );
  return shared.length > 0 ? shared : [noAlternative(ofItsType.map((issues) => issues[0]!))];
}

/** One issue that lists what the alternatives have against a value. */
export function noAlternative(issues: readonly Issue[]): Issue {
  return {
    path: [],
    complaint: ` matches no alternative: ${shortened(issues.map(describe)).join('; or ')}`,
    mayQuoteRecord: issues.some(({ mayQuoteRecord }) => mayQuoteRecord),
  };
}

/** An issue within a sentence about the value that its path starts from. */
export function describe({ path, complaint }: Issue): string {
  return path.length > 0 ? formatPath(path) + complaint : complaint.replace(/^ /, 'it ').replace(/^: /, '');
}

/** A constant says more than its type does. */
function mismatchAt(name: string, issues: readonly Issue[]): Issue | undefined {
  const mismatches = issues.filter(({ path, expected }) => expected && formatPath(path) === name);
  return mismatches.find(({ expected }) => expected!.kind === 'constant') ?? mismatches[0];
}

function noneOf(mismatches: readonly Issue[]): Issue {
  const choices = mismatches.flatMap(({ expected }) => expected!.choices);
  const kind = mismatches.some(({ expected }) => expected!.kind === 'constant') ? 'constant' : 'type';
  return { path: mismatches[0]!.path, complaint: ` is not ${listChoices(choices)}`, expected: { kind, choices } };
}

/** `"S", "M" or a number`. */
export function listChoices(choices: readonly string[]): string {
  const listed = shortened(choices);
  const last = listed.pop();
  return `${listed.length > 0 ? `${listed.join(', ')} or ` : ''}${last}`;
}

/** `a string`, `an array`, `null`. */
export function typeChoice(type: string): string {
  return type === 'null' || type === 'undefined' ? type : `${/^[aeiou]/i.test(type) ? 'an' : 'a'} ${type}`;
}

function shortened(texts: readonly string[]): string[] {
  const distinct = [...new Set(texts)];
  const rest = distinct.length - LONGEST_LIST;
  return rest > 1 ? [...distinct.slice(0, LONGEST_LIST), `one of ${rest} more`] : distinct;
}
