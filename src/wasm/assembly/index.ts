// Every kernel, in one module. Arguments are addresses in the heap and counts. A kernel may read, and write, up to 64
// bytes past the end of an array: `Arena` leaves that much free.

export * from './arithmetic';
export * from './bounds';
export { addMicros, addMonths, civilFields, startsOfMonths } from './calendar';
export * from './columnar';
export { spans } from './csv/cells';
export { readColumns } from './csv/columns';
export { markOddColumns } from './csv/plain-cells';
export { configure } from './csv/settings';
export { nextHeader, nextSingleQuoted, nextSwallower } from './csv/suspects';
export { scan, skim } from './csv/sweep';
export { decodeFormatted } from './date-format';
export { decodeAmounts, decodeBooleans, decodeFloats, decodeMoments, decodeScaled, setAmountMarks } from './decode';
export * from './duckdb-vectors';
export * from './groups';
export * from './json/columns';
export * from './json/records';
export {
  countHashes,
  encodeKeys,
  findKeyCells,
  keepSharedHashes,
  markWholeKeys,
  measureWholeKeys,
  selectOutside,
  sortByPartition,
} from './keys';
export * from './json-schema';
export { writeLines, writeRecords } from './lines';
export * from './match';
export * from './members';
export * from './parquet/deltas';
export * from './parquet/encodings';
export * from './parquet/snappy';
export { encodeRuns, findDistinct, findExtremes } from './parquet/write';
export * from './profile';
export * from './snapshot';
export * from './spans';
export * from './template';
export * from './text/format';
export * from './text/functions';
export * from './text/replace-matches';
export * from './truths';
export {
  chooseNumbers,
  compareNumbers,
  countUnusual,
  fillNumbers,
  fillUnusual,
  findAmong,
  findNullNumbers,
  markOutside,
  truthsToNumbers,
} from './vectors';
export * from './zstd';

/** The kernels' constants lie below this address. */
export function heapStart(): u32 {
  return u32(__heap_base);
}
