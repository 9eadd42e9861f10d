import type { InputOptions } from '../input.js';
import type { Head } from './head.js';

/**
 * Typed output is plain CSV, which a sender could have written too. So when an input has its header, and the options
 * would read typed output wrongly, only the user can say which it is.
 */
export function typedOutputNotices(head: Head, { reading, declaredColumns }: InputOptions): string[] {
  const misreading = Object.entries({
    '--delimiter': (reading.delimiter ?? ',') !== ',',
    '--comment': reading.comment,
    '--no-header': reading.header === false,
    '--skip-rows': reading.skipRows,
    '--header-rows': (reading.headerRows ?? 1) > 1,
    '--skip-after-header': reading.skipAfterHeader,
    '--skip-footer': reading.skipFooter,
    '--thousands': reading.thousands === '.',
  }).flatMap(([flag, applies]) => (applies ? flag : []));
  const start = { offset: 0, line: 1 };
  if (misreading.length === 0 || declaredColumns.length === 0 || head.isOver(start)) return [];
  // Typed output spells each declared name exactly, and ends its lines with LF.
  const { text } = head.line(start);
  const names = new Set(text.replace(/\n$/, '').split(','));
  if (!declaredColumns.every((name) => names.has(name))) return [];
  return [
    `${head.name} has the header that --typed writes, and was read with ${misreading.join(', ')}. If it is typed output, set --typed-input, or records may be skipped or misread.`,
  ];
}
