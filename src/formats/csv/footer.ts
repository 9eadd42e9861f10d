import { RowgateError } from '../../data/errors.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import { describeLines } from '../../data/sheet.js';
import { withArena } from '../../wasm/arena.js';
import { heap, type Kernels } from '../../wasm/heap.js';
import { RecordWalker } from './record-walker.js';
import type { Splitter } from './splitter.js';
import { type CsvSpec, scannerOf } from './syntax.js';

const ALL_ROWS = 2 ** 31 - 1;

interface Stretch {
  readonly end: number;
  readonly rows: number;
  readonly lines: number;
}

/**
 * Keeps an input's last rows from the tests. They are counted upwards from the last row that holds text. A quoted line
 * break can be told from a row's end only by reading forwards, so the input comes as a stream.
 */
export class Footer {
  /** The footer and the empty rows below it, once the input has ended. */
  bytes: Uint8Array = new Uint8Array(0);
  private readonly walker: RecordWalker;
  private readonly scanner: () => Kernels | undefined;

  constructor(
    private readonly spec: CsvSpec,
    private readonly rows: number,
    private readonly notices: string[],
  ) {
    this.walker = new RecordWalker(spec.syntax);
    this.scanner = scannerOf(spec);
  }

  /** The splitter's blocks, each row of which waits until enough others have followed it. */
  async *holdBack(splitter: Splitter): AsyncGenerator<Uint8Array> {
    let held: Uint8Array[] = [];
    let heldBytes = 0;
    for await (const block of splitter.blocks()) {
      if (this.walker.endOfText(block) === 0) {
        held.push(Buffer.from(block));
        heldBytes += block.length;
      } else {
        let [text, start] = [block, this.footerStart(block)];
        if (start > 0) yield* held;
        else {
          text = Buffer.concat([...held, block]);
          start = this.footerStart(text);
        }
        held = [Buffer.from(text.subarray(start))];
        heldBytes = text.length - start;
        if (start > 0) yield text.subarray(0, start);
      }
      if (heldBytes > Math.max(this.spec.recordBytes, DEFAULT_LIMITS.recordBytes) * 2)
        this.refuse(
          'the footer and the empty rows below it are too long to hold back. Remove them, or lower --skip-footer',
        );
    }
    this.finish(Buffer.concat(held), splitter.line);
  }

  private finish(bytes: Uint8Array, endLine: number): void {
    const { walker } = this;
    const firstLine = endLine - this.pass(bytes, bytes.length, ALL_ROWS).lines;
    const end = walker.endOfText(bytes);
    let [rows, line] = [0, firstLine];
    for (let at = 0; at < end; at = walker.end, line += walker.lines, rows++) {
      walker.walk(bytes, at, end);
      // A stray quote joins the records after it into one row, which must not vanish with the footer.
      if (walker.fault && walker.lines > 1)
        this.refuse(`a stray quote on line ${line} runs on into the footer. Correct it, or set --quote ''`, line);
    }
    if (rows < this.rows) {
      this.refuse(
        `--skip-footer is ${this.rows}, but the table has ${rows} ${rows === 1 ? 'row' : 'rows'}. Check that the input is whole, or lower it`,
      );
    }
    this.bytes = bytes;
    this.notices.push(
      `${this.spec.name}: skipped the footer, on ${describeLines(firstLine, line, this.spec.syntax.sheet)}.`,
    );
  }

  /** Where the footer would start if these whole rows ended the input. */
  private footerStart(text: Uint8Array): number {
    const end = this.walker.endOfText(text);
    return this.pass(text, end, this.pass(text, end, ALL_ROWS).rows - this.rows).end;
  }

  /** Passes up to `mostRows` rows from the start of the text. */
  private pass(text: Uint8Array, end: number, mostRows: number): Stretch {
    const { walker } = this;
    const scanner = heap().holds(text) ? this.scanner() : undefined;
    const base = text.byteOffset;
    return withArena((arena) => {
      const counts = arena.words(2).fill(0);
      let at = 0;
      while (at < end && counts[0]! < mostRows) {
        if (scanner) at = scanner.skim(base + at, base + end, mostRows, counts.byteOffset) - base;
        if (at === end || counts[0] === mostRows) break;
        walker.walk(text, at, end);
        at = walker.end;
        counts[0]!++;
        counts[1]! += walker.lines;
      }
      return { end: at, rows: counts[0]!, lines: counts[1]! };
    });
  }

  private refuse(problem: string, line?: number): never {
    throw new RowgateError(`${this.spec.name}: ${problem}.`, { code: 'INPUT_INVALID', file: this.spec.name, line });
  }
}
