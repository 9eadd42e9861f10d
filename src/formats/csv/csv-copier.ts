import type { Batch } from '../../data/batch.js';
import { type Copier, type Notify, requireColumns } from '../copier.js';
import type { Input } from '../input.js';
import { TextCopier } from '../text-copier.js';
import type { CsvSpec, CsvSyntax } from './syntax.js';

/** A part whose columns or syntax differ from the first part's has its records rewritten to match. */
export function csvCopier(first: Input, notify: Notify): Copier {
  return new TextCopier(first, notify, {
    rewriterFor(part) {
      const [ours, theirs] = [csvSpecOf(first), csvSpecOf(part)];
      if (!ours || !theirs || layoutOf(ours) === layoutOf(theirs)) return undefined;
      requireColumns(part, first);
      notify(`${part.name} is laid out unlike ${first.name}, so its valid records are rewritten to match.`);
      return (batch, row) => rewritten(batch, row, ours);
    },
  });
}

function csvSpecOf({ content }: Input): CsvSpec | undefined {
  return 'decoder' in content ? (content.decoder as CsvSpec) : undefined;
}

function layoutOf({ names, syntax, spareFields }: CsvSpec): string {
  return JSON.stringify([names, { ...syntax, sheet: undefined }, spareFields]);
}

function rewritten(batch: Batch, row: number, { names, syntax, spareFields }: CsvSpec): Uint8Array {
  if (batch.malformed.some((record) => record.row === row)) return batch.raw!(row);
  const fields = names.map((name) => fieldOf(batch.column(name)?.text(row) ?? null, syntax));
  return Buffer.from(
    `${fields.join(syntax.delimiter + (syntax.padded ? ' ' : ''))}${syntax.delimiter.repeat(spareFields)}\n`,
  );
}

function fieldOf(cell: string | null, { delimiter, quote, escape: escaper, comment }: CsvSyntax): string {
  if (cell === null) return '';
  const isPlain =
    cell !== '' &&
    cell === cell.trim() &&
    ![delimiter, quote, comment, '\n', '\r'].some((mark) => mark && cell.includes(mark));
  if (isPlain || quote === '') return cell;
  return (
    quote +
    [...cell]
      .map((character) => (character === quote || character === escaper ? escaper + character : character))
      .join('') +
    quote
  );
}
