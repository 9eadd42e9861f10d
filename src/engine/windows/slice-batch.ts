import type { ArrayElements, Batch, Column } from '../../data/batch.js';

/** Some rows of a batch, for a window that ends inside it. Lines still count from the batch's start. */
export function sliceBatch(batch: Batch, from: number, to: number): Batch {
  if (from === 0 && to === batch.length) return batch;
  const isLast = to === batch.length;
  return {
    length: to - from,
    malformed: batch.malformed
      .filter(({ row }) => row >= from && row < to)
      .map((record) => ({ ...record, row: record.row - from })),
    lineCount: isLast ? batch.lineCount : 0,
    skippedLines: isLast ? batch.skippedLines : 0,
    isColumnar: batch.isColumnar,
    partitionColumns: batch.partitionColumns,
    columnNames: () => batch.columnNames(),
    column(name) {
      const column = batch.column(name);
      return column && sliceColumn(column, from, to);
    },
    ...(batch.line && { line: (row) => batch.line!(from + row) }),
    ...(batch.suspicions && {
      suspicions: (start, end) =>
        batch.suspicions!(from + start, from + end).map(({ kind, row }) => ({ kind, row: row - from })),
    }),
    ...(batch.raw && { raw: (row) => batch.raw!(from + row) }),
    ...(batch.original && { original: (row) => batch.original!(from + row) }),
    ...(batch.storedType && { storedType: (name) => batch.storedType!(name) }),
    ...(batch.stored && { stored: (name, row) => batch.stored!(name, from + row) }),
    ...(batch.packed && {
      packed: (name, rows, type) =>
        batch.packed!(
          name,
          rows.map((row) => from + row),
          type,
        ),
    }),
    ...(batch.textUnder && { textUnder: (keys, row) => batch.textUnder!(keys, from + row) }),
    ...(batch.document && { document: (row) => batch.document!(from + row) }),
  };
}

function sliceColumn(column: Column, from: number, to: number): Column {
  return {
    text: (row) => column.text(from + row),
    spans() {
      const { bytes, starts, ends } = column.spans();
      return { bytes, starts: starts.subarray(from, to), ends: ends.subarray(from, to) };
    },
    isTyped: column.isTyped,
    ...(column.storedType && { storedType: column.storedType }),
    ...(column.isJsonLiteral && { isJsonLiteral: (row) => column.isJsonLiteral!(from + row) }),
    ...(column.elements && { elements: () => sliceElements(column.elements!(), from, to) }),
  };
}

function sliceElements({ offsets, notArrays, values, fields }: ArrayElements, from: number, to: number): ArrayElements {
  const [first, end] = [offsets[from]!, offsets[to]!];
  return {
    offsets: offsets.subarray(from, to + 1).map((offset) => offset - first),
    notArrays: notArrays.filter((row) => row >= from && row < to).map((row) => row - from),
    values: () => sliceColumn(values(), first, end),
    fields: {
      columnNames: () => fields.columnNames(),
      column(name) {
        const column = fields.column(name);
        return column && sliceColumn(column, first, end);
      },
    },
  };
}
