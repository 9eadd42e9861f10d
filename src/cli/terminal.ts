import { RowgateError } from '../data/errors.js';
import { counted, printable } from '../report/terminal-text.js';
import type { Progress } from '../run/options.js';

const QUIET_MS = 700;
const REDRAW_MS = 100;
const BAR_WIDTH = 20;
const CLEAR_LINE = '\r\x1b[K';

/** Resolves once the text is written, and rejects if it can't be. */
export function print(stream: NodeJS.WriteStream, text: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.write(text, (error) => {
      if (error)
        reject(
          new RowgateError(`Can't write the output: ${error.message}.`, { code: 'DESTINATION_FAILED', cause: error }),
        );
      else resolve();
    });
  });
}

/** Prints the lines with control characters escaped, since they may quote the user's names and values. */
export function printLines(stream: NodeJS.WriteStream, lines: readonly string[]): Promise<void> {
  return print(stream, lines.map((line) => `${printable(line)}\n`).join(''));
}

export function wantsColor(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb');
}

/** One line on standard error, for a long run on a terminal. */
export class ProgressLine {
  private nextDraw = performance.now() + QUIET_MS;
  private drawn = false;

  readonly show = ({ table, records, share }: Progress): void => {
    if (performance.now() < this.nextDraw || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
    this.nextDraw = performance.now() + REDRAW_MS;
    this.drawn = true;
    const bar = share === undefined ? '' : `[${'#'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH)}] `;
    const line = `${bar}${counted(records, 'record')} of ${printable(table)}`;
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  };

  clear(): void {
    if (this.drawn) process.stderr.write(CLEAR_LINE);
    this.drawn = false;
  }
}
