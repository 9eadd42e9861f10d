import { DEFAULT_LIMITS } from '../../../src/data/reading-options.js';
import { openInput } from '../../../src/formats/open-input.js';
import { batchesOf } from '../../../src/formats/read-batches.js';
import { heap } from '../../../src/wasm/heap.js';

/** A stream that gives each read one chunk: small reads are otherwise merged when they come quickly. */
export function sourceOf(chunks) {
  const left = chunks.map((chunk) => Buffer.from(chunk)).filter((chunk) => chunk.length > 0);
  return {
    name: 'input',
    async read(into, offset) {
      const chunk = left.shift();
      if (!chunk) return 0;
      const count = chunk.copy(into, offset);
      if (count < chunk.length) left.unshift(chunk.subarray(count));
      return count;
    },
    progress: () => undefined,
    close: async () => {},
  };
}

export function cutAt(bytes, cuts) {
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

export function optionsOf({ limits, declaredColumns = [], blockBytes, format, ...reading } = {}) {
  return { reading, limits: { ...DEFAULT_LIMITS, ...limits }, declaredColumns, blockBytes, format };
}

export function streamOf(...chunks) {
  return {
    name: 'input',
    stream: (async function* () {
      for (const chunk of chunks) yield Buffer.from(chunk);
    })(),
  };
}

export function spanTexts({ bytes, starts, ends }, length) {
  return Array.from({ length }, (_, row) =>
    starts[row] < 0 ? null : Buffer.from(bytes.subarray(starts[row], ends[row])).toString(),
  );
}

/** Everything that an input yields. Cells are read both as text and as spans, which must agree. */
export async function drain(input) {
  const names = input.columns.map((column) => column.name);
  const read = { names, rows: [], lines: [], raws: [], malformed: [], skipped: 0, notices: input.notices, endLine: 0 };
  let line = input.firstLine;
  try {
    const content = { ...input.content, decoder: structuredClone(input.content.decoder) };
    for await (const batch of batchesOf({ ...input, content })) {
      const columns = names.map((name) => batch.column(name));
      const rows = Array.from({ length: batch.length }, (_, row) => columns.map((column) => column.text(row)));
      for (const [index, spans] of columns.map((column) => column.spans()).entries()) {
        if (spanTexts(spans, batch.length).some((text, row) => text !== rows[row][index])) {
          throw new Error(`The spans of ${names[index]} differ from its text.`);
        }
      }
      for (const { row, text, reason } of batch.malformed) {
        read.malformed.push({ line: line + batch.line(row), text, reason });
      }
      for (const [row, cells] of rows.entries()) {
        read.rows.push(cells);
        read.lines.push(line + batch.line(row));
        read.raws.push(Buffer.from(batch.raw(row)).toString());
      }
      line += batch.lineCount;
      read.skipped += batch.skippedLines;
    }
  } finally {
    await input.close();
  }
  return { ...read, endLine: line };
}

export async function readCsv(content, options?) {
  return drain(await openInput(streamOf(content), optionsOf(options)));
}

export async function withoutWebAssembly(work) {
  const { kernels } = heap();
  heap().kernels = undefined;
  try {
    return await work();
  } finally {
    heap().kernels = kernels;
  }
}
