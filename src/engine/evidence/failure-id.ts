import { createHash, createHmac } from 'node:crypto';

/**
 * Identifies one failure of a test across runs. It is a JSON member, as written in a baseline file:
 * `"key":{"id":"A003"}`, `"hash":"…"`, or `"hmac":"…"` if a masked value went into it.
 */
export type FailureId = string;

/** Pairs of a column's name and its value. */
export type Cells = readonly (readonly [string, string | null])[];

const HASH_DIGITS = 32;

export function keyId(cells: Cells): FailureId {
  // Most keys are one column, and need no object.
  if (cells.length === 1) return `"key":{${JSON.stringify(cells[0]![0])}:${JSON.stringify(cells[0]![1])}}`;
  return `"key":${JSON.stringify(Object.fromEntries(byName(cells)))}`;
}

/** @param secret Given when a cell is masked, since a plain hash would let it be guessed. */
export function hashId(cells: Cells, secret: string | undefined): FailureId {
  const hash = secret === undefined ? createHash('sha256') : createHmac('sha256', secret);
  const digits = hash
    .update(JSON.stringify(byName(cells)))
    .digest('hex')
    .slice(0, HASH_DIGITS);
  return `"${secret === undefined ? 'hash' : 'hmac'}":"${digits}"`;
}

export function needsSecret(identity: FailureId): boolean {
  return identity.startsWith('"hmac"');
}

/** The identity in a parsed line of a baseline, if it has exactly one. */
export function failureIdIn(members: Readonly<Record<string, unknown>>): FailureId | undefined {
  const [member, ...others] = Object.entries(members);
  if (member === undefined || others.length > 0) return undefined;
  const [name, value] = member;
  if (name === 'hash' || name === 'hmac') return isHash(value) ? `"${name}":"${value}"` : undefined;
  if (name !== 'key' || typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
  const cells = Object.entries(value);
  return cells.every(([, cell]) => cell === null || typeof cell === 'string') ? keyId(cells) : undefined;
}

function isHash(value: unknown): value is string {
  return typeof value === 'string' && value.length === HASH_DIGITS && /^[0-9a-f]+$/.test(value);
}

function byName(cells: Cells): Cells {
  return cells.toSorted(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
}
