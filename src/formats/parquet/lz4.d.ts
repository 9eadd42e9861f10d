// The package's entry point fails without WebAssembly, so this file of it is imported alone. It comes with no types.
declare module 'hyparquet-compressors/src/lz4.js' {
  export { decompressLz4, decompressLz4Raw } from 'hyparquet-compressors';
}
