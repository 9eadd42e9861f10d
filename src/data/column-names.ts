/** Headers match in any case, with outer spaces, and with spaces for underscores. */
export function looseName(name: string): string {
  return name.trim().normalize('NFC').toLowerCase().replaceAll(/\s/g, '_');
}

/** The places in `header` that `name` could mean: the exact matches if there are any, else the loose ones. */
export function matchColumn(name: string, header: readonly string[]): number[] {
  const placesWhere = (matches: (candidate: string) => boolean): number[] =>
    header.flatMap((candidate, index) => (matches(candidate) ? [index] : []));
  const exact = placesWhere((candidate) => candidate === name);
  const loose = looseName(name);
  return exact.length > 0 ? exact : placesWhere((candidate) => looseName(candidate) === loose);
}
