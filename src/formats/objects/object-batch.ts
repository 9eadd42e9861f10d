import { type Aliases, rivalNames, withDeclaredNames } from '../../data/aliases.js';
import type { Batch, Column, MalformedRecord } from '../../data/batch.js';
import { DoubleColumn } from './double-column.js';
import { fieldCopier } from './field-copier.js';
import { ABSENT, type Fields, findField, hasFields } from './find-field.js';
import { MalformedText } from './malformed-text.js';
import { ObjectColumn } from './object-column.js';
import { markedLike } from './text-row.js';
import { valueText } from './value-text.js';

export interface ObjectReading {
  readonly timezone: string;
  readonly aliases?: Aliases | undefined;
}

/** The caller's records as a batch. They are only read, and each field only when it is asked for. */
export function objectBatch(records: readonly unknown[], { timezone, aliases }: ObjectReading): Batch {
  if (aliases === undefined) return new ObjectBatch(records, timezone, []);
  const rivals = records.map((record) => (hasFields(record) ? rivalNames(Object.keys(record), aliases) : undefined));
  const renamed = records.map((record, row) =>
    hasFields(record) && !rivals[row] ? withDeclaredNames(record, aliases) : record,
  );
  return new ObjectBatch(
    renamed.map((record, row) => markedLike(records[row], record)),
    timezone,
    rivals,
  );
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
    /** By row: two fields that stand for one column. */
    rivals: readonly (readonly string[] | undefined)[],
  ) {
    this.length = records.length;
    for (let row = 0; row < records.length; row++) {
      const record = records[row];
      const both = rivals[row];
      if (hasFields(record) && !both) continue;
      if (record instanceof MalformedText) {
        this.malformed.push({ row, text: record.text, reason: record.malformed });
        continue;
      }
      const text = valueText(record, timezone) ?? String(record);
      const reason = both
        ? `The record has both '${both[0]}' and '${both[1]}', which are names of one column. Remove one.`
        : `The record is ${describe(record)}, not an object with fields.`;
      this.malformed.push({ row, text, reason });
    }
    this.objects =
      this.malformed.length === 0
        ? (records as readonly Fields[])
        : Array.from(records, (record, row) => (hasFields(record) && !rivals[row] ? record : NO_FIELDS));
  }

  columnNames(): readonly string[] {
    const names = new Set<string>();
    // Records mostly repeat their keys in order, so only a key out of its usual place is looked at.
    const usual: string[] = [];
    for (const record of this.objects) {
      let place = 0;
      for (const key in record) {
        if (place === usual.length || key !== usual[place]) {
          if (!Object.hasOwn(record, key)) break;
          names.add(key);
          usual[place] = key;
        }
        place++;
      }
    }
    return [...names];
  }

  column(name: string): Column | undefined {
    let column = this.columns.get(name);
    if (column === undefined && !this.columns.has(name)) {
      column = columnOf(this.objects, name, this.timezone);
      this.columns.set(name, column);
    }
    return column;
  }

  textUnder(keys: readonly string[], row: number): string | null {
    let value = this.records[row];
    for (const key of keys) value = hasFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return valueText(value, this.timezone);
  }

  document(row: number): unknown {
    return this.records[row];
  }
}

function columnOf(records: readonly Fields[], name: string, timezone: string): Column | undefined {
  const copier = name in Object.prototype ? undefined : fieldCopier(name);
  const first = records[0]?.[name];
  if (copier && (typeof first === 'number' || first === null)) {
    const doubles = new Float64Array(records.length);
    if (copier.doubles(records, doubles)) return new DoubleColumn(doubles);
  }
  const cells: unknown[] = new Array(records.length);
  const isFound = copier?.cells(records, cells) || findTheRest(records, name, cells);
  const batchOf = (elements: readonly unknown[]): Batch =>
    new ObjectBatch(
      elements.map((element) => (hasFields(element) ? element : NO_FIELDS)),
      timezone,
      [],
    );
  return isFound ? new ObjectColumn(cells, timezone, batchOf) : undefined;
}

/** Fills the cells that no plain property gave. False if no record has the field. */
function findTheRest(records: readonly Fields[], name: string, cells: unknown[]): boolean {
  let absent = 0;
  for (let row = 0; row < records.length; row++) {
    if (cells[row] !== undefined && typeof cells[row] !== 'function') continue;
    const cell = findField(records[row]!, name);
    if (cell === ABSENT) absent++;
    cells[row] = cell === ABSENT ? null : cell;
  }
  return absent < records.length;
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return 'an array';
  return `a ${typeof value === 'object' ? Object.prototype.toString.call(value).slice(8, -1) : typeof value}`;
}
