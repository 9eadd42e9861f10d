import type { ByteSource } from '../bytes/byte-source.js';
import { Lookahead } from '../bytes/lookahead.js';
import type { Input } from '../input.js';
import { peekReturnedHeader } from '../returned/returned-header.js';
import type { CsvOptions } from './layout.js';
import { openCsv } from './open-csv.js';

/** Opens CSV as it is, unless `--invalid` wrote it. */
export async function openTable(text: ByteSource, options: CsvOptions): Promise<Input> {
  const ahead = new Lookahead(text);
  const header = await peekReturnedHeader(ahead);
  const source = ahead.from(0);
  const returned =
    header && (await (await import('../returned/returned-csv.js')).openReturnedCsv(source, header, options));
  return returned ?? openCsv(source, options);
}
