/** An explanation stays a sentence. ADDITIONAL_ATTRIBUTES has the values beyond these. */
const MOST_VALUES = 8;

/**
 * The end of a row test's explanation, which shows the values that its start does not: ": low is '5' and high is '3'".
 * @param inputs The columns that the test reads.
 * @param subject Those of its subject, whose value starts the explanation.
 */
export function valuesRead<Value>(
  inputs: readonly string[],
  subject: readonly string[] | undefined,
  describe: (column: string) => readonly [label: string, value: Value],
): (string | Value)[] {
  const columns = [...new Set(inputs)].filter((name) => subject?.length !== 1 || name !== subject[0]);
  return columns.slice(0, MOST_VALUES).flatMap((name, place) => {
    const [label, value] = describe(name);
    return [`${place === 0 ? ':' : place === columns.length - 1 ? ' and' : ','} ${label} is `, value];
  });
}
