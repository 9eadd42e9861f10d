import type { Duplex } from 'node:stream';
import type { FieldDef, Query } from 'pg';
import { BOOLEAN, type DataType, DECIMAL, FLOAT, TEXT } from '../../data/data-type.js';
import { formatValue } from '../../data/format-value.js';
import { readValue } from '../../data/read-value.js';
import { type TextRow, Unreadable } from '../../data/value.js';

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

  /** Reads and discards the remaining rows. Cancelling instead would abort the caller's transaction. */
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

const NUMERIC = 1700;
const BY_OID: Readonly<Record<number, DataType>> = {
  16: BOOLEAN,
  20: { kind: 'integer', bits: 64 },
  21: { kind: 'integer', bits: 16 },
  23: { kind: 'integer', bits: 32 },
  700: FLOAT,
  701: FLOAT,
  1082: { kind: 'date' },
  1083: { kind: 'time' },
  1114: { kind: 'timestamp' },
  1184: { kind: 'instant' },
  1186: { kind: 'interval' },
  2950: { kind: 'text', uuid: true },
};

/** By the OID of an array, that of its elements. */
const ELEMENT_OIDS: Readonly<Record<number, number>> = {
  1000: 16,
  1005: 21,
  1007: 23,
  1009: 25,
  1015: 1043,
  1016: 20,
  1021: 700,
  1022: 701,
  1115: 1114,
  1182: 1082,
  1183: 1083,
  1185: 1184,
  1187: 1186,
  1231: NUMERIC,
  2951: 2950,
};

/** A type that rowgate lacks, such as an array, comes as PostgreSQL's own text. */
export function postgresType(oid: number, modifier: number): DataType {
  const elementOid = ELEMENT_OIDS[oid];
  if (elementOid !== undefined) return { kind: 'text', element: postgresType(elementOid, modifier) };
  if (oid !== NUMERIC) return BY_OID[oid] ?? TEXT;
  const precision = (modifier - 4) >> 16;
  const scale = (modifier - 4) & 0xffff;
  // Since PostgreSQL 15 a scale may be negative, or above the precision.
  return modifier < 0 || scale > precision ? DECIMAL : { kind: 'decimal', precision, scale };
}

/**
 * Converts the server's text to what `formatValue` gives. Text that rowgate can't parse, such as a date BC, stays as
 * it is.
 */
export function textNormalizer(type: DataType, timezone: string): (text: string) => string | null {
  switch (type.kind) {
    case 'text':
    case 'integer':
    case 'decimal':
      return (text) => text;
    case 'boolean':
      return (text) => String(text === 't');
    case 'float':
      return (text) => formatValue(Number(text), timezone);
    default:
      return (text) => {
        const value = readValue(text, type, { timezone });
        return value instanceof Unreadable ? text : formatValue(value, timezone);
      };
  }
}
