import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { UNUSUAL } from '../../../src/data/batch.js';
import { Decimal } from '../../../src/data/decimal.js';
import { readValue } from '../../../src/data/read-value.js';
import { DEFAULT_LIMITS } from '../../../src/data/reading-options.js';
import { openInput } from '../../../src/formats/open-input.js';
import { batchesOf } from '../../../src/formats/read-batches.js';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-formats-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function piped(content, name, chunkBytes = 2 ** 16) {
  const bytes = Buffer.from(content);
  async function* stream() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  return { stream: stream(), name };
}

export async function visitBatches(source, { limits, ...options }, visit) {
  const defaults = { reading: {}, declaredColumns: [], limits: { ...DEFAULT_LIMITS, ...limits } };
  const input = await openInput(source, { ...defaults, ...options });
  try {
    const { content } = input;
    const cloned = content.decoder ? { ...content, decoder: structuredClone(content.decoder) } : content;
    for await (const batch of batchesOf({ ...input, content: cloned })) visit(batch, input);
    return input;
  } finally {
    await input.close();
  }
}

/** Reads the named columns, or the header's. On the way, it holds each column's shortcuts to its text. */
export async function readTable(source, { names, ...options } = {}) {
  const table = { cells: Object.create(null), malformed: [], lines: [], raw: [], documents: [], length: 0, skipped: 0 };
  let linesRead = 0;
  const input = await visitBatches(source, options, (batch, { columns, firstLine }) => {
    for (const name of names ?? columns?.map((column) => column.name) ?? []) {
      table.cells[name] = (table.cells[name] ?? []).concat(cellsOf(batch, name));
    }
    for (const record of batch.malformed) table.malformed.push({ ...record, row: table.length + record.row });
    for (let row = 0; row < batch.length; row++) {
      table.lines.push(batch.line && firstLine + linesRead + batch.line(row));
      table.raw.push(batch.raw && Buffer.from(batch.raw(row)).toString());
      table.documents.push(batch.document?.(row));
    }
    table.length += batch.length;
    table.skipped += batch.skippedLines;
    linesRead += batch.lineCount;
  });
  return { ...table, input };
}

const READINGS = [
  ...[0, 2, 5].map((scale) => ({ kind: 'scaled', scale })),
  ...['float', 'date', 'timestamp', 'instant', 'boolean'].map((kind) => ({ kind })),
];

export function cellsOf(batch, name) {
  const column = batch.column(name);
  const cells = Array.from({ length: batch.length }, (_, row) => column?.text(row) ?? null);
  if (!column) return cells;
  const { bytes, starts, ends } = column.spans();
  const spelled = cells.map((_, row) =>
    starts[row] < 0 ? null : Buffer.from(bytes.subarray(starts[row], ends[row])).toString(),
  );
  expect(spelled, name).toEqual(cells);
  for (const reading of READINGS) {
    const numbers = column.numbers?.(reading);
    if (!numbers) continue;
    const quick = Array.from(numbers.values.subarray(0, batch.length));
    const exact = quick.map((value, row) =>
      value === UNUSUAL && cells[row] !== null ? value : exactly(cells[row], reading),
    );
    expect(quick, `${name} as ${reading.kind}`).toEqual(exact);
    expect(numbers.unusualCount).toBe(quick.filter((value) => value === UNUSUAL).length);
  }
  return cells;
}

function exactly(text, { kind, scale }) {
  if (text === null) return Number.NaN;
  const value = readValue(text, { kind: kind === 'scaled' ? 'decimal' : kind }, { timezone: 'UTC' });
  if (!(value instanceof Decimal)) return Number(value.micros ?? value.reason ?? value);
  const scaled = value.withScale(scale);
  return scaled.withScale(value.scale).units === value.units ? Number(scaled.units) : 'rounded';
}
