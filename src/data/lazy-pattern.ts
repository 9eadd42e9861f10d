/** Makes a pattern at its first use. One with Unicode classes can take a millisecond, which every run would pay. */
export function lazyPattern(source: string, flags: string): () => RegExp {
  let pattern: RegExp | undefined;
  return () => (pattern ??= new RegExp(source, flags));
}
