export let fault: i32 = 0;
export let faultAt: u32 = 0;

/** Every scanning function gives the address after what it read, or this 0. */
export function fail(code: i32, at: u32): u32 {
  fault = code;
  faultAt = at;
  return 0;
}
