import type { Failure } from '../batch-result.js';
import type { Evidence } from '../checks/check.js';

/** Per failure: its row, job and line, and the lengths of its evidence's five texts. */
const WORDS = 8;
const NULL = -1;
const NO_EVIDENCE = -2;

/** Failures as one text and one array, which cross threads many times faster than an object each. */
export interface PackedFailures {
  readonly words: Int32Array;
  readonly text: string;
  readonly identities: readonly Evidence['identity'][];
}

export function packFailures(failures: readonly Failure[]): PackedFailures {
  const words = new Int32Array(failures.length * WORDS);
  const texts: string[] = [];
  const identities: Evidence['identity'][] = [];
  let at = 0;
  const put = (text: string | null): void => {
    words[at++] = text === null ? NULL : text.length;
    if (text) texts.push(text);
  };
  failures.forEach(({ row, job, line, evidence }, index) => {
    at = index * WORDS;
    words[at++] = row;
    words[at++] = job;
    words[at++] = line ?? NULL;
    words[at] = NO_EVIDENCE;
    if (evidence === undefined) return;
    put(evidence.recordId);
    put(evidence.attribute);
    put(evidence.value);
    put(evidence.explanation);
    put(evidence.attributes);
    if (evidence.identity !== undefined) identities[index] = evidence.identity;
  });
  return { words, text: texts.join(''), identities };
}

export function unpackFailures({ words, text, identities }: PackedFailures): Failure[] {
  let used = 0;
  const take = (at: number): string | null => {
    if (words[at] === NULL) return null;
    used += words[at]!;
    return text.slice(used - words[at]!, used);
  };
  const evidenceAt = (at: number, index: number): Evidence => ({
    recordId: take(at),
    attribute: take(at + 1),
    value: take(at + 2),
    explanation: take(at + 3)!,
    attributes: take(at + 4),
    identity: identities[index],
  });
  const failures: Failure[] = [];
  for (let at = 0; at < words.length; at += WORDS) {
    const evidence = words[at + 3] === NO_EVIDENCE ? undefined : evidenceAt(at + 3, failures.length);
    failures.push({
      row: words[at]!,
      job: words[at + 1]!,
      line: words[at + 2] === NULL ? null : words[at + 2]!,
      evidence,
    });
  }
  return failures;
}
