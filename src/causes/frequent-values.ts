/**
 * Finds frequent values in fixed memory (Misra–Gries). A count is too low by at most the total divided by `counters`.
 */
export class FrequentValues {
  private readonly counts = new Map<string, number>();

  constructor(private readonly counters = 40) {}

  add(value: string): void {
    const { counts } = this;
    const count = counts.get(value);
    if (count !== undefined || counts.size < this.counters) {
      counts.set(value, (count ?? 0) + 1);
      return;
    }
    for (const [other, own] of counts) {
      if (own === 1) counts.delete(other);
      else counts.set(other, own - 1);
    }
  }

  countedAtLeast(least: number): string[] {
    return [...this.counts].filter(([, count]) => count >= least).map(([value]) => value);
  }
}
