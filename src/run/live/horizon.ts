import { RecentKeys, type StreamPlace } from '../../engine/keys/recent-keys.js';
import type { Span } from '../../engine/windows/span.js';
import type { Test } from '../../rules/suite.js';

/** How far back an endless stream's duplicate tests look. Without a span, it is to the start of the window. */
export class Horizon {
  private readonly keys = new Map<Test, RecentKeys>();
  private place!: StreamPlace;

  constructor(private readonly span: Span | undefined) {}

  readonly keysOf = (test: Test): RecentKeys => {
    const keys = this.keys.get(test) ?? new RecentKeys(this.span?.amount ?? 0, () => this.place);
    this.keys.set(test, keys);
    return keys;
  };

  /** Call it before each batch. */
  advance(window: number, recordsBefore: number, positionOf: (row: number) => unknown): void {
    const stamp = this.span === undefined ? window : performance.now();
    const stampOf = this.span?.unit === 'records' ? (row: number): number => recordsBefore + row : (): number => stamp;
    this.place = { window, stampOf, positionOf };
  }
}
