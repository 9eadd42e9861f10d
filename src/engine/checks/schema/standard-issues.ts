import { type Issue, noAlternative, type Step, typeChoice, under, unionIssues } from './issue.js';

/** An issue of a Standard Schema. Only `message` and `path` are standard: the rest is how a vendor details a union. */
export interface StandardIssue {
  readonly message: string;
  readonly path?: Iterable<PropertyKey | { readonly key: unknown }> | undefined;
  /** Zod's and ArkType's kind of issue, and Valibot's. */
  readonly code?: string;
  readonly type?: string;
  readonly expected?: unknown;
  /** The value that was judged, in Valibot, in ArkType, and in Zod 3's issue about an enum. */
  readonly input?: unknown;
  readonly data?: unknown;
  readonly received?: unknown;
  readonly values?: readonly unknown[];
  readonly options?: readonly unknown[];
  /** The issues of each alternative in Zod 4 and in Zod 3, and those of them all in Valibot. */
  readonly errors?: readonly (readonly StandardIssue[])[];
  readonly unionErrors?: readonly { readonly issues: readonly StandardIssue[] }[];
  readonly issues?: readonly StandardIssue[];
}

const VENDORS = ['zod', 'valibot', 'arktype'];
/** The kinds of issue that those vendors give to the caller's own functions, and ArkType to a list of other issues. */
const REFINEMENT = /custom|check|transform|predicate|intersection/;
const ZOD_UNION_MESSAGE = 'Invalid input';

export function standardIssues(issues: Iterable<StandardIssue>, vendor: string, record: unknown): Issue[] {
  return [...issues].flatMap((issue) => {
    const path = Array.from(issue.path ?? [], (step) => stepOf(typeof step === 'object' ? step.key : step));
    const alternatives = vendor === 'zod' ? zodAlternatives(issue, path.length, record) : [];
    if (alternatives.length > 0) {
      const own = issue.message === ZOD_UNION_MESSAGE ? '' : ` (${issue.message})`;
      return under(path, unionIssues(alternatives)).map((each) => ({ ...each, complaint: each.complaint + own }));
    }
    // Of a union of objects, Valibot says only "Expected Object but received Object".
    if (vendor === 'valibot' && issue.type === 'union' && issue.issues?.some((inner) => inner.path))
      return { ...noAlternative(standardIssues(issue.issues, vendor, record)), path };
    const kind = issue.code ?? issue.type ?? 'custom';
    // A transform may have put another field's value at this path.
    const judged = kind === 'invalid_enum_value' ? issue.received : (issue.input ?? issue.data);
    const wasMoved = judged !== undefined && kind !== 'required' && !Object.is(judged, valueAtPath(record, path));
    return {
      path,
      complaint: `: ${issue.message}`,
      expected: vendor === 'zod' ? zodExpected(issue) : undefined,
      mayQuoteRecord:
        wasMoved || !VENDORS.includes(vendor) || REFINEMENT.test(kind) || (vendor === 'arktype' && kind === 'union'),
    };
  });
}

export function valueAtPath(record: unknown, path: readonly Step[]): unknown {
  let value = record;
  for (const step of path) {
    if (value instanceof Map) value = value.get(step);
    else value = typeof value === 'object' ? (value as Record<Step, unknown> | null)?.[step] : undefined;
  }
  return value;
}

function stepOf(key: unknown): Step {
  return typeof key === 'number' ? key : String(key);
}

/** @param depth That of the union. Zod 3's paths start at the record, and Zod 4's at the union. */
function zodAlternatives({ code, errors, unionErrors = [] }: StandardIssue, depth: number, record: unknown): Issue[][] {
  if (code !== 'invalid_union') return [];
  if (errors) return errors.map((issues) => standardIssues(issues, 'zod', record));
  return unionErrors.map(({ issues }) =>
    standardIssues(issues, 'zod', record).map((issue) => ({ ...issue, path: issue.path.slice(depth) })),
  );
}

function zodExpected({ code, expected, values, options }: StandardIssue): Issue['expected'] {
  if (code === 'invalid_type') return { kind: 'type', choices: [typeChoice(String(expected))] };
  const constants = code === 'invalid_literal' ? [expected] : code === 'custom' ? undefined : (values ?? options);
  if (!Array.isArray(constants)) return undefined;
  const choices = constants.map((value) => (typeof value === 'string' ? JSON.stringify(value) : String(value)));
  return { kind: 'constant', choices };
}
