import { RowgateError } from '../../data/errors.js';
import { type CsvSpec, LF, mostRecords } from './dialect.js';
import { holdsAt, nextLine, RecordWalker } from './record-walker.js';

interface Run {
  readonly line: Buffer;
  count: number;
}

const MOST_RUNS = 250_000;
const BLOCK_BYTES = 262_144;

/**
 * A row of bare delimiters is a record between records, and nothing at the end of the input. So such rows wait here,
 * as runs of equal lines, for the next record. If none comes they go on as blank lines, which a decoder skips and counts.
 */
export async function* settleFiller(
  blocks: AsyncIterable<Uint8Array>,
  spec: CsvSpec,
  name: string,
  notices: string[],
): AsyncGenerator<Uint8Array> {
  const walker = new RecordWalker(spec.dialect);
  const mostLines = mostRecords(spec);
  let runs: Run[] = [];
  for await (const block of blocks) {
    const filler = walker.fillerStart(block, 0, block.length);
    const end = filler === 0 ? 0 : nextLine(block, filler, block.length);
    if (end > 0) {
      if (runs.length > 0) yield* replay(runs, mostLines);
      runs = [];
      yield block.subarray(0, end);
    }
    hold(runs, block, end);
    if (runs.length > MOST_RUNS) {
      throw new RowgateError(`${name} has over ${MOST_RUNS} unlike empty rows in succession. Remove them.`);
    }
  }
  const rows = linesIn(runs.filter(({ line }) => line.includes(spec.dialect.delimiter)));
  if (rows > 0) {
    notices.push(
      `${name} ends in ${rows === 1 ? 'a row' : `${rows} rows`} of bare separators, which no test saw. ` +
        'If such a row is a record of NULLs, as in an export from PostgreSQL, set --keep-empty-rows.',
    );
  }
  yield* replay([{ line: Buffer.of(LF), count: linesIn(runs) }], mostLines);
}

function linesIn(runs: readonly Run[]): number {
  return runs.reduce((total, run) => total + run.count, 0);
}

function hold(runs: Run[], block: Uint8Array, from: number): void {
  for (let start = from; start < block.length; ) {
    const end = nextLine(block, start, block.length);
    const last = runs.at(-1);
    if (last?.line.length === end - start && holdsAt(block, start, end, last.line)) last.count++;
    else runs.push({ line: Buffer.from(block.subarray(start, end)), count: 1 });
    start = end;
  }
}

function* replay(runs: readonly Run[], mostLines: number): Generator<Uint8Array> {
  for (const { line, count } of runs) {
    const step = Math.min(mostLines, Math.ceil(BLOCK_BYTES / line.length));
    for (let left = count; left > 0; left -= step) yield Buffer.alloc(Math.min(left, step) * line.length, line);
  }
}
