interface Difference {
  readonly name: string;
  readonly remove: (text: string) => string;
}

const DIFFERENCES: readonly Difference[] = [
  { name: 'invisible characters', remove: (text) => text.replace(/\p{Cf}/gu, '') },
  { name: 'no-break spaces', remove: (text) => text.replace(/[\u00a0\u202f\u2007]/g, ' ') },
  { name: 'surrounding spaces', remove: (text) => text.replace(/^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g, '') },
  { name: 'Unicode form', remove: (text) => text.normalize('NFC') },
  { name: 'letter case', remove: (text) => text.toLowerCase() },
];

/** Each list is normalized once, since every failing row of a test is compared with the same list. */
const foldedLists = new WeakMap<readonly string[], ReadonlyMap<string, string>>();

function fold(text: string, except?: Difference): string {
  return DIFFERENCES.reduce((folded, each) => (each === except ? folded : each.remove(folded)), text);
}

/** Describes how a value nearly equals an accepted one: "differs from 'placed' only in letter case". */
export function nearMiss(value: string, accepted: readonly string[]): string | undefined {
  let byFolded = foldedLists.get(accepted);
  if (byFolded === undefined) {
    byFolded = new Map(accepted.toReversed().map((each) => [fold(each), each]));
    foldedLists.set(accepted, byFolded);
  }
  const meant = byFolded.get(/^[!-~]*$/.test(value) ? value.toLowerCase() : fold(value));
  if (meant === undefined || meant === value) return undefined;
  const names = DIFFERENCES.filter((each) => fold(value, each) !== fold(meant, each)).map(({ name }) => name);
  return `differs from '${meant}' only in ${names.join(' and ')}`;
}
