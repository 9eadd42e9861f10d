import { type CsvSpec, fieldsPerRecord, firstByte, isScannable } from './dialect.js';
import { SCANNER_BASE64 } from './scanner.generated.js';

/** Where a column's first field has its start and its bound noted, and the steps to the next row's. */
export type ColumnPlace = [
  startAt: number,
  startStep: number,
  boundAt: number,
  boundStep: number,
  isPadded: number,
  length: number,
];

/** The functions of assembly/index.ts. Their arguments are addresses and counts. */
export interface Kernels {
  configure(...settings: number[]): void;
  skim(from: number, to: number, mostRecords: number): number;
  scan(from: number, to: number, mostRecords: number, rows: number, bounds: number): number;
  spans(...parameters: [...ColumnPlace, out: number, scratch: number]): number;
  numbers(...parameters: [...ColumnPlace, out: number, scale: number]): number;
  moments(...parameters: [...ColumnPlace, out: number, kind: number]): number;
  nextSwallower(row: number, to: number, rows: number, bounds: number, least: number, excuse: number): number;
  nextHeader(row: number, to: number, rows: number, letters: number, size: number): number;
  nextSingleQuoted(row: number, to: number, rows: number, bounds: number): number;
}

/** The kernels' constants lie below this address. */
export const TEXT_START = 1024;
/** The kernels read and write up to this many bytes past the end of what they are given. */
export const OVERRUN = 512;
/** Where in `ints` the kernels keep their running counts. */
export const RECORDS = 2;
export const LINES = 3;

const PAGE = 65_536;
let compiled: WebAssembly.Module | undefined;

/** Memory that grows, and the SIMD kernels that work in it where the runtime and the dialect allow. */
export class Workspace {
  readonly kernels: Kernels | undefined;
  bytes: Buffer;
  ints: Int32Array;
  private readonly memory: WebAssembly.Memory | undefined;

  constructor(spec: CsvSpec) {
    const instance = isScannable(spec.dialect) ? instantiate() : undefined;
    this.kernels = instance?.kernels;
    this.memory = instance?.memory;
    this.bytes = Buffer.from(this.memory?.buffer ?? new ArrayBuffer(PAGE));
    this.ints = new Int32Array(this.bytes.buffer);
    const { delimiter, quote, comment } = spec.dialect;
    const marks = [delimiter, quote, comment].map(firstByte);
    this.kernels?.configure(...marks, fieldsPerRecord(spec), spec.spareFields, +spec.keepQuotedEmpty);
  }

  /** Keeps the content, but views taken before are no longer valid. */
  reserve(size: number): void {
    if (size <= this.bytes.length) return;
    const pages = Math.ceil((size * 1.25) / PAGE);
    if (this.memory) {
      this.memory.grow(pages - this.bytes.length / PAGE);
      this.bytes = Buffer.from(this.memory.buffer);
    } else {
      const larger = Buffer.from(new ArrayBuffer(pages * PAGE));
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.ints = new Int32Array(this.bytes.buffer);
  }
}

function instantiate(): { kernels: Kernels; memory: WebAssembly.Memory } | undefined {
  try {
    compiled ??= new WebAssembly.Module(Buffer.from(SCANNER_BASE64, 'base64'));
    const memory = new WebAssembly.Memory({ initial: 1 });
    const { exports } = new WebAssembly.Instance(compiled, { env: { memory } });
    return { kernels: exports as unknown as Kernels, memory };
  } catch {
    // No WebAssembly, no SIMD, or no address space for it: plain JavaScript gives the same results.
    return undefined;
  }
}
