import type { InvalidRow } from '../data/invalid-row.js';
import type { BatchMessage } from '../engine/messages.js';
import type { TestRows } from '../engine/state/test-rows.js';
import { PendingRecords } from './pending-records.js';
import { type ReadPart, type RecordOrigin, requireSameReading } from './reading/record-origin.js';
import type { StreamPlan } from './stream-plan.js';

interface BatchLabels {
  readonly firstIndex: number;
  /** As JSON. */
  readonly positions: readonly (string | undefined)[] | undefined;
  readonly places: PackedPlaces | undefined;
}

interface PackedPlaces {
  readonly paths: readonly (string | undefined)[];
  /** For each row, its record's number and its line, or 0 for none. */
  readonly numbers: Float64Array;
}

/**
 * Adds to one run's invalid rows what the pipeline does not know: a record's position upstream, and where
 * `readRecords` found a plain record.
 */
export class RowLabels {
  private batches: BatchLabels[] = [];
  private readonly parts = new Set<ReadPart>();
  /** A row may come after its batch has gone, as that of the first record of a repeated key does. */
  private readonly hasLateRows: boolean;

  constructor(
    private readonly plan: StreamPlan,
    private readonly positionAttribute: string | undefined,
  ) {
    this.hasLateRows = plan.tests.some(
      ({ shape }) =>
        shape.kind === 'duplicate' || (shape.kind === 'lookup' && !plan.references.has(shape.parent.table)),
    );
  }

  note({ origin, place: { firstIndex, length } }: BatchMessage): void {
    if (origin === undefined) return;
    const { records, from } = origin;
    const origins = records instanceof PendingRecords ? records.origins?.slice(from, from + length) : undefined;
    const positions =
      this.positionAttribute === undefined
        ? undefined
        : Array.from({ length }, (_, row) => records.positionOf!(from + row) as string | undefined);
    if (!this.hasLateRows) this.batches = [];
    if (origins || positions) this.batches.push({ firstIndex, positions, places: origins && this.pack(origins) });
  }

  /** Those of the inputs that plain records came from. */
  notices(): string[] {
    return [...this.parts].flatMap((part) => part.notices());
  }

  rowAt(rows: TestRows, index: number): InvalidRow {
    const row = rows.at(index);
    if (this.batches.length === 0 || rows.place.firstIndex === undefined) return row;
    const record = rows.place.firstIndex + rows.failures.rows[index]!;
    const batch = this.batchOf(record);
    if (batch === undefined) return row;
    const at = record - batch.firstIndex;
    const [position, path, numbers] = [batch.positions?.[at], batch.places?.paths[at], batch.places?.numbers];
    return {
      ...row,
      ...(position !== undefined && {
        ADDITIONAL_ATTRIBUTES: withMember(row.ADDITIONAL_ATTRIBUTES, this.positionAttribute!, position),
      }),
      ...(path !== undefined && {
        TABLE_PATH: path,
        RECORD_NUMBER: numbers![2 * at]!,
        LINE_NUMBER: numbers![2 * at + 1] || null,
      }),
    };
  }

  /** The last one that starts at or before the record. */
  private batchOf(record: number): BatchLabels | undefined {
    let [low, high] = [0, this.batches.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.batches[middle]!.firstIndex <= record) low = middle + 1;
      else high = middle;
    }
    return this.batches[low - 1];
  }

  private pack(origins: readonly (RecordOrigin | undefined)[]): PackedPlaces {
    const numbers = new Float64Array(2 * origins.length);
    const paths = Array.from(origins, (origin, row) => {
      if (origin === undefined) return undefined;
      if (!this.parts.has(origin.part)) requireSameReading(origin.part, this.plan);
      this.parts.add(origin.part);
      numbers[2 * row] = origin.record;
      numbers[2 * row + 1] = origin.line ?? 0;
      return origin.part.path;
    });
    return { paths, numbers };
  }
}

/** Adds to the text of a JSON object, so that its numbers keep their digits. A member of that name stays. */
function withMember(object: string | null, name: string, json: string): string {
  if (object === null) return `{${JSON.stringify(name)}:${json}}`;
  const key = JSON.stringify(name);
  if (object.includes(`${key}:`) && Object.hasOwn(JSON.parse(object), name))
    return withMember(object, `_${name}`, json);
  return `${object.slice(0, -1)},${key}:${json}}`;
}
