// Plain WebAssembly, with no SIMD and no 64-bit integers, so that the build can turn it into JavaScript too.
export { packCells, spanRange } from './cells';
export { writeLines } from './lines';
export { matchSpans } from './match';
export { addMember, findMembers } from './members';
export { sortByPartition } from './partition';
