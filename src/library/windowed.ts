/**
 * The output of each operator that has a window, and the `PROCESSING_TIME` of its rows, which survives the operators
 * after it. By them an export knows that it must not wait for an end.
 */
export const windowed = new WeakSet<object>();
