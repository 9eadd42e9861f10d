import { deserialize, serialize } from 'node:v8';
import type { Batch, MalformedRecord } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { textColumn } from '../../read/text-column.js';
import type { Sifted } from '../../stream/gate/sieve.js';
import { ByteLog } from '../../stream/spill/byte-log.js';
import type { Scratch } from '../../stream/spill/scratch.js';

interface Spooled {
  readonly length: number;
  readonly names: readonly string[];
  readonly cells: readonly (readonly (string | null)[])[];
  readonly malformed: readonly MalformedRecord[];
  readonly lines: readonly number[] | undefined;
  readonly raw: { readonly bytes: Uint8Array; readonly ends: readonly number[] } | undefined;
  readonly nests: boolean;
  readonly failures: Sifted['failures'];
}

/** Keeps batches, with their failures so far, until the end of the input decides them. */
export class BatchSpool {
  private readonly log: ByteLog;

  constructor(private readonly scratch: Scratch) {
    this.log = new ByteLog(scratch);
  }

  /** Returns what reads it back. The batch is valid until another is read. */
  add(batch: Batch, failures: Sifted['failures']): () => { batch: Batch; failures: Sifted['failures'] } {
    const { length, malformed } = batch;
    const each = <T>(read: (row: number) => T): T[] => Array.from({ length }, (_, row) => read(row));
    const names = [...batch.columnNames()];
    const cells = names.map((name) => batch.column(name)).map((column) => each((row) => column?.text(row) ?? null));
    const pieces = batch.raw && each((row) => batch.raw!(row));
    let end = 0;
    const raw = pieces && { bytes: Buffer.concat(pieces), ends: pieces.map((piece) => (end += piece.length)) };
    const lines = batch.line && each((row) => batch.line!(row));
    const index = this.log.length;
    this.log.append(
      serialize({ length, names, cells, malformed, lines, raw, nests: !!batch.document, failures } satisfies Spooled),
    );
    this.scratch.rebalance();
    return () => this.read(index);
  }

  private read(index: number): { batch: Batch; failures: Sifted['failures'] } {
    const { length, names, cells, malformed, lines, raw, nests, failures }: Spooled = deserialize(this.log.read(index));
    const columns = cells.map(textColumn);
    const batch: Batch = {
      ...{ length, malformed, lineCount: 0, skippedLines: 0 },
      columnNames: () => names,
      column: (name) => columns[matchColumn(name, names)[0] ?? -1],
      ...(lines && { line: (row) => lines[row]! }),
      ...(raw && { raw: (row) => raw.bytes.subarray(raw.ends[row - 1] ?? 0, raw.ends[row]) }),
      ...(nests && { document: (row) => Object.fromEntries(names.map((name, at) => [name, cells[at]![row]])) }),
    };
    return { batch, failures };
  }
}
