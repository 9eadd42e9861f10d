import { JSON_SCANNER_WASM } from './scanner.generated.js';

interface Word {
  readonly value: number;
}

/** What assembly/index.ts exports. Every position is an address in `memory`. */
export interface Scanner {
  readonly memory: WebAssembly.Memory;
  readonly rootKey: Word;
  readonly keysEnd: Word;
  readonly key: Word;
  readonly fault: Word;
  readonly faultAt: Word;
  readonly linesTaken: Word;
  configure(maxDepth: number, maxFields: number, multiline: boolean): void;
  reserve(length: number): void;
  prepare(length: number, hashSeed: number): void;
  scanRecord(at: number): number;
  tapeEnd(): number;
  rewindTape(to: number): void;
  findFields(key: number, length: number): number;
  writeSpans(length: number): number;
  readNumbers(length: number, scale: number): number;
  readMoments(length: number, kind: number): number;
  takeLines(start: number, end: number, most: number): number;
}

let compiled: WebAssembly.Module | undefined;

export function createScanner(): Scanner {
  compiled ??= new WebAssembly.Module(Buffer.from(JSON_SCANNER_WASM, 'base64'));
  return new WebAssembly.Instance(compiled).exports as unknown as Scanner;
}
