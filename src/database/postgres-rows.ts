import type { Duplex } from 'node:stream';
import type { FieldDef, Query } from 'pg';
import type { TextRow } from '../data/value.js';

const CHUNK_ROWS = 2048;
const CHUNK_CHARACTERS = 2 ** 21;

/**
 * A running query's rows. The socket is paused while a chunk waits to be taken, which holds the server back.
 * A cursor would do that too, but it needs a transaction and rules out a parallel plan.
 */
export class PostgresRows {
  fields: readonly FieldDef[] = [];
  private rows: TextRow[] = [];
  private characters = 0;
  private wanted = true;
  private ended = false;
  private failure: unknown;
  private wake: (() => void) | undefined;

  constructor(
    query: Query,
    private readonly socket: Duplex,
  ) {
    query.on('row', (row: TextRow, result) => {
      this.fields = result!.fields;
      if (this.wanted) this.add(row);
    });
    query.on('end', (result) => {
      this.fields = result.fields;
      this.end();
    });
    query.on('error', (error) => {
      this.failure = error;
      this.end();
    });
  }

  /** The next chunk, or undefined after the last. */
  async next(): Promise<TextRow[] | undefined> {
    while (!this.ended && !this.full) await this.progress();
    if (this.failure) throw this.failure;
    const { rows } = this;
    this.rows = [];
    this.characters = 0;
    return rows.length > 0 ? rows : undefined;
  }

  /** Lets the remaining rows go by. Cancelling instead would abort the caller's transaction. */
  async skipRest(): Promise<void> {
    this.wanted = false;
    while (!this.ended) await this.progress();
  }

  private get full(): boolean {
    return this.rows.length >= CHUNK_ROWS || this.characters >= CHUNK_CHARACTERS;
  }

  private progress(): Promise<void> {
    this.socket.resume();
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private add(row: TextRow): void {
    this.rows.push(row);
    for (const cell of row) this.characters += cell?.length ?? 0;
    if (!this.full) return;
    this.socket.pause();
    this.wake?.();
  }

  private end(): void {
    this.ended = true;
    this.socket.resume();
    this.wake?.();
  }
}
