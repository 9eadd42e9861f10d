import type { Batch, Column, MalformedRecord } from '../../data/batch.js';
import { fieldCopier } from './field-copier.js';
import { ABSENT, type Fields, findField, hasFields } from './find-field.js';
import { ObjectColumn } from './object-column.js';
import { valueText } from './value-text.js';

/** The caller's records as a batch. They are only read, and each field only when it is asked for. */
export function objectBatch(records: readonly unknown[], options: { readonly timezone: string }): Batch {
  return new ObjectBatch(records, options.timezone);
}

const NO_FIELDS: Fields = Object.freeze({});

class ObjectBatch implements Batch {
  readonly length: number;
  readonly malformed: MalformedRecord[] = [];
  readonly lineCount = 0;
  readonly skippedLines = 0;
  /** The records, with an empty one in the place of each that is malformed. */
  private readonly objects: readonly Fields[];
  private readonly columns = new Map<string, Column | undefined>();

  constructor(
    private readonly records: readonly unknown[],
    private readonly timezone: string,
  ) {
    this.length = records.length;
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      if (hasFields(record)) continue;
      const text = valueText(record, timezone) ?? String(record);
      this.malformed.push({ row, text, reason: `The record is ${describe(record)}, not an object with fields.` });
    }
    this.objects =
      this.malformed.length === 0
        ? (records as readonly Fields[])
        : Array.from(records, (record) => (hasFields(record) ? record : NO_FIELDS));
  }

  columnNames(): readonly string[] {
    const names = new Set<string>();
    let previous: string[] = [];
    for (const record of this.objects) {
      const keys = Object.keys(record);
      for (let place = 0; place < keys.length; place++) if (keys[place] !== previous[place]) names.add(keys[place]!);
      previous = keys;
    }
    return [...names];
  }

  column(name: string): Column | undefined {
    let column = this.columns.get(name);
    if (column === undefined && !this.columns.has(name)) {
      const cells = cellsOf(this.objects, name);
      column = cells && new ObjectColumn(cells, this.timezone);
      this.columns.set(name, column);
    }
    return column;
  }

  document(row: number): unknown {
    return this.records[row];
  }
}

function cellsOf(records: readonly Fields[], name: string): unknown[] | undefined {
  const cells: unknown[] = new Array(records.length);
  if (!(name in Object.prototype) && fieldCopier(name)(records, cells)) return cells;
  let absent = 0;
  for (let row = 0; row < records.length; row++) {
    if (cells[row] !== undefined && typeof cells[row] !== 'function') continue;
    const cell = findField(records[row]!, name);
    if (cell === ABSENT) absent++;
    cells[row] = cell === ABSENT ? null : cell;
  }
  return absent === records.length ? undefined : cells;
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return 'an array';
  return `a ${typeof value === 'object' ? Object.prototype.toString.call(value).slice(8, -1) : typeof value}`;
}
