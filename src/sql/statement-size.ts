import type { SqlDialect } from './dialect.js';

export function fitsStatement(sql: string, { can }: SqlDialect): boolean {
  return can.statementBytes === undefined || Buffer.byteLength(sql) <= can.statementBytes;
}

/** Says by how much a statement is too long. The text follows "The statement …". */
export function describeExcess(sql: string, { name, can }: SqlDialect): string {
  const [bytes, limit] = [Buffer.byteLength(sql), can.statementBytes!].map((size) => size.toLocaleString('en-US'));
  return `has ${bytes} bytes, and ${name} takes at most ${limit}`;
}

/** Halves the items until each part's statement fits. An item that is too long by itself is a part of its own. */
export function splitToFit<T>(
  items: readonly T[],
  statementOf: (part: readonly T[]) => string,
  dialect: SqlDialect,
): (readonly T[])[] {
  if (items.length < 2 || dialect.can.statementBytes === undefined || fitsStatement(statementOf(items), dialect))
    return [items];
  const half = items.length >> 1;
  return [items.slice(0, half), items.slice(half)].flatMap((part) => splitToFit(part, statementOf, dialect));
}
