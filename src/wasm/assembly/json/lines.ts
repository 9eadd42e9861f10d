/** How many line ends the last call of `takeLines` passed. */
export let linesTaken: u32 = 0;

/** Gives the address after the last whole line before `end`, of at most `most`. A CR reads the byte after it. */
export function takeLines(start: usize, end: usize, most: u32): usize {
  let taken = start;
  linesTaken = 0;
  for (let chunk = start; chunk < end; chunk += 16) {
    const bytes = v128.load(chunk);
    let found = i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(0x0a)), i8x16.eq(bytes, i8x16.splat(0x0d))));
    for (; found !== 0; found &= found - 1) {
      const at = chunk + ctz(found);
      if (at >= end) return taken;
      if (load<u16>(at) === 0x0a0d) continue;
      taken = at + 1;
      if (++linesTaken === most) return taken;
    }
  }
  return taken;
}
