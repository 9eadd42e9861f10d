import type { Spans } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import { toWtf8 } from '../../data/wtf8.js';
import type { Typed } from '../../expression/tree.js';
import { wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { allOf, NULL_TEXT, type TextKernel, UNSURE_TEXT } from './kernel.js';
import { changeCase, joinTexts, totalBytes, trimSpaces } from './text-loops.js';

export const isText = ({ kind }: DataType): boolean => kind === 'text' || kind === 'untyped';

/** Text whose value is always what it spells. */
export const isPlainText = (type: DataType): boolean =>
  type.kind === 'untyped' || (type.kind === 'text' && type.maxLength === undefined && !type.uuid);

const TRIMMED_SIDE: Readonly<Record<string, 'left' | 'right' | 'both'>> = {
  ltrim: 'left',
  rtrim: 'right',
  trim: 'both',
};

/** Undefined when the expression has no kernel. */
export function compileText(node: Typed): TextKernel | undefined {
  if (!isText(node.type) || !kernels()) return undefined;
  const plain = isPlainText(node.type);
  switch (node.kind) {
    case 'column':
      return plain ? (records) => records.column(node.name).spans() : constrained(node.name);
    case 'constant':
      return constant(typeof node.value === 'string' ? toWtf8(node.value) : undefined);
    case 'cast':
      return plain ? compileText(node.arg) : undefined;
    case 'call': {
      const args = allOf(node.args, compileText);
      return args && call(node.name, args);
    }
    default:
      return undefined;
  }
}

/** The value of such a column may differ from its text, as a UUID in capitals does. */
function constrained(name: string): TextKernel {
  return (records) => {
    const column = records.column(name);
    const doubtful = column.doubtfulRows();
    if (doubtful.length === 0) return column.spans();
    const { bytes, ends } = column.spans();
    const starts = wordsOf(records.temporary.copy(column.spans().starts));
    for (const row of doubtful) starts[row] = UNSURE_TEXT;
    return { bytes, starts, ends };
  };
}

function constant(bytes: Uint8Array | undefined): TextKernel {
  return ({ length, temporary }) => ({
    bytes: temporary.copy(bytes ?? new Uint8Array(0)),
    starts: temporary.words(length).fill(bytes ? 0 : NULL_TEXT),
    ends: temporary.words(length).fill(bytes?.length ?? 0),
  });
}

function call(name: string, args: readonly TextKernel[]): TextKernel | undefined {
  const rewriting =
    (write: (parts: Spans[], out: Spans, length: number) => void): TextKernel =>
    (records) => {
      const { length, temporary } = records;
      const parts = args.map((arg) => arg(records));
      const size = parts.reduce((sum, part) => sum + totalBytes(part, length), 0);
      const out = { bytes: temporary.bytes(size), starts: temporary.words(length), ends: temporary.words(length) };
      write(parts, out, length);
      return out;
    };
  if (name === 'lower' || name === 'upper') {
    const first = (name === 'lower' ? 'A' : 'a').charCodeAt(0);
    return rewriting(([text], out, length) => changeCase(text!, first, out, length));
  }
  if (name === '||' || name === 'coalesce') {
    return rewriting((parts, out, length) => joinTexts(parts, name === 'coalesce', out, length));
  }
  const side = TRIMMED_SIDE[name];
  if (side === undefined || args.length !== 1) return undefined;
  return (records) => {
    const text = args[0]!(records);
    const { length, temporary } = records;
    const out = { bytes: text.bytes, starts: temporary.words(length), ends: temporary.words(length) };
    trimSpaces(text, side, out, records.length);
    return out;
  };
}
