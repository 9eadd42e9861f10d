/** Repeats each row once for each test, so that several tests' values can come from one pass over it. */
export function crossJoinTests(count: number): string {
  const numbers = Array.from(
    { length: count },
    (_, number) => `SELECT ${number}${number === 0 ? ' AS rowgate_test' : ''}`,
  );
  return `CROSS JOIN (${numbers.join(' UNION ALL ')}) AS rowgate_tests`;
}

/** The value that belongs to the row's test. */
export function byTest(values: readonly string[]): string {
  if (new Set(values).size === 1) return values[0]!;
  return `CASE rowgate_test${values.map((value, number) => `\n    WHEN ${number} THEN ${value}`).join('')} END`;
}
