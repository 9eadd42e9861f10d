// Plain WebAssembly, with no SIMD and no 64-bit integers, so that the build can turn it into JavaScript too.
export { packCells, spanRange, sumSteps, unpackCells } from './cells';
export { numberEntries, sortByPartition } from './keys';
export { writeLines } from './lines';
export { matchSpans } from './match';
export { addMember, findMembers } from './members';
