import type { TextData } from '../../data/column-batch.js';
import { textIn } from '../../data/column-batch.js';
import type { FailureId } from './failure-id.js';

/** What the export says of one failed rule, before the run's own columns are added. */
export interface Evidence {
  readonly recordId: string | null;
  readonly attribute: string | null;
  readonly value: string | null;
  readonly explanation: string;
  readonly attributes: string | null;
  /** Where the plan `identifies`. Without it, a failure is told by its attribute. */
  readonly identity?: FailureId | undefined;
}

export const EVIDENCE_TEXTS = ['recordId', 'attribute', 'value', 'explanation', 'attributes'] as const;
export type EvidenceText = (typeof EVIDENCE_TEXTS)[number];

/** Evidence as Arrow text columns. */
export interface EvidenceColumns extends Readonly<Record<EvidenceText, TextData>> {
  readonly identities: TextData | undefined;
}

/** Failed rules, column by column, in the order of their rows and then of their checks. They can cross threads. */
export interface Failures {
  readonly length: number;
  /** Each one's check, by its place in the table's list. */
  readonly checks: Int32Array | readonly number[];
  /** Rows and lines count from 0, from the start of a batch. A line of -1 is none. */
  readonly rows: Int32Array | readonly number[];
  readonly lines: Int32Array | readonly number[];
  /** Objects are for a caller that wants them. Evidence that nobody will read is left out. */
  readonly evidence: EvidenceColumns | readonly (Evidence | undefined)[];
}

export interface Failure {
  readonly check: number;
  readonly row: number;
  readonly line: number;
  readonly evidence: Evidence | undefined;
}

export function failuresOf(list: readonly Failure[]): Failures {
  const { length } = list;
  const [checks, rows, lines] = [new Array<number>(length), new Array<number>(length), new Array<number>(length)];
  const evidence = new Array<Evidence | undefined>(length);
  for (let at = 0; at < length; at++) {
    const failure = list[at]!;
    checks[at] = failure.check;
    rows[at] = failure.row;
    lines[at] = failure.line;
    evidence[at] = failure.evidence;
  }
  return { length, checks, rows, lines, evidence };
}

export const NO_FAILURES = failuresOf([]);

export function evidenceAt({ evidence }: Failures, index: number): Evidence | undefined {
  if (!('explanation' in evidence)) return evidence[index];
  const explanation = textIn(evidence.explanation, index);
  if (explanation === null) return undefined;
  return {
    recordId: textIn(evidence.recordId, index),
    attribute: textIn(evidence.attribute, index),
    value: textIn(evidence.value, index),
    explanation,
    attributes: textIn(evidence.attributes, index),
    identity: (evidence.identities && textIn(evidence.identities, index)) ?? undefined,
  };
}

/** Those of some checks, with their evidence as objects. */
export function failuresWhere(failures: Failures, isKept: (check: number) => boolean): Failures {
  const { checks, rows, lines } = failures;
  const kept = Array.from(checks.keys()).filter((index) => isKept(checks[index]!));
  return failuresOf(
    kept.map((index) => ({
      check: checks[index]!,
      row: rows[index]!,
      line: lines[index]!,
      evidence: evidenceAt(failures, index),
    })),
  );
}
