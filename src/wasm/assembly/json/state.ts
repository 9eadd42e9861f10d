export let fault: i32 = 0;
export let faultAt: usize = 0;

/** Every scanning function gives the address after what it read, or this 0. */
export function fail(code: i32, at: usize): usize {
  fault = code;
  faultAt = at;
  return 0;
}
