import { type Aliases, declaredNames } from '../../data/aliases.js';
import { type Batch, type DetachedBatch, MAX_BATCH_LENGTH } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import type { NamedType, Storage } from '../../data/data-type.js';
import { RowgateError, TestError } from '../../data/errors.js';
import { type PackedTable, type PackedType, widthOfType } from '../../data/packed-column.js';
import { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { countUp } from '../../wasm/spans.js';
import type { InputOptions } from '../input.js';
import { RowPacker } from './pack-values.js';
import { refineColumn } from './refine-column.js';
import { storedTypeOf, unpackColumn } from './typed-columns.js';
import { jsonAt, storedAt, type Vector } from './values.js';
import { vectorColumn } from './vector-column.js';

/** A column, or a field inside a struct column under its dotted path. */
export interface TableField extends NamedType {
  readonly topLevel: boolean;
  readonly storage: Storage | undefined;
}

export type TableOptions = Pick<
  InputOptions,
  'limits' | 'blockBytes' | 'reading' | 'aliases' | 'neededColumns' | 'timezone'
>;

const BATCH_ROWS = 8192;
/** Bounds the memory of a batch of a very wide table. */
const BATCH_CELLS = 2 ** 21;
/** Each batch costs some time whatever its size, so those of a narrow table may grow to this. */
const GROWN_BATCH_CELLS = 2 ** 20;
const TYPICAL_ROW_BYTES = 128;

/** What Arrow and Parquet share: a typed header, the fields that a run needs, and vectors cut into batches. */
export class ColumnarTable<Field extends TableField> {
  readonly columns: readonly NamedType[];
  readonly writtenNames: readonly string[];
  readonly nestedColumns: readonly NamedType[];
  readonly storages: readonly (Storage | undefined)[];
  private readonly fields: readonly Field[];
  private readonly names: readonly string[];
  private readonly matches = new Map<string, Field[]>();
  private readonly batchRows: number;
  private readonly packer = new RowPacker();
  private ownTypes: readonly PackedType[] | undefined;
  private chosen: readonly Field[] | undefined;

  constructor(
    private readonly name: string,
    written: readonly Field[],
    private readonly options: TableOptions,
  ) {
    const { limits, blockBytes } = options;
    const fields = withAliases(name, written, options.aliases);
    this.writtenNames = topLevelNames(written);
    const plain = ({ name, type }: Field): NamedType => ({ name, type });
    this.columns = fields.filter((field) => field.topLevel).map(plain);
    this.storages = fields.filter((field) => field.topLevel).map((field) => field.storage);
    if (this.columns.length > limits.columns) {
      throw new RowgateError(
        `${name} has ${this.columns.length} columns, and the limit is ${limits.columns}. If that is intended, raise --max-columns.`,
        { code: 'INPUT_TOO_LARGE', file: name },
      );
    }
    const header = new Set(this.columns.map((column) => column.name));
    this.fields = fields.filter((field) => field.topLevel || !header.has(field.name));
    this.names = this.fields.map((field) => field.name);
    this.nestedColumns = this.fields.filter((field) => !field.topLevel).map(plain);
    const rows = blockBytes === undefined ? BATCH_ROWS : Math.ceil(blockBytes / TYPICAL_ROW_BYTES);
    this.batchRows = Math.min(rows, MAX_BATCH_LENGTH);
  }

  /** Asked for with the first batch, since a run learns what it needs from the header. */
  get needed(): readonly Field[] {
    if (this.chosen) return this.chosen;
    const names = this.options.neededColumns?.();
    const wanted = new Set(names?.flatMap((name) => this.match(name)) ?? this.fields);
    this.chosen = this.fields.filter((field) => wanted.has(field));
    return this.chosen;
  }

  /** `vectors` holds `length` rows of each needed field. Batches may grow beyond the usual size, to `grownRows`. */
  *batches(vectors: readonly Vector[], length: number, grownRows = (): number => 0): Generator<Batch> {
    const usualRows = Math.min(this.batchRows, Math.ceil(BATCH_CELLS / vectors.length));
    const mostRows = Math.min(Math.ceil(GROWN_BATCH_CELLS / vectors.length), MAX_BATCH_LENGTH);
    const arena = new Arena();
    for (let start = 0, end = 0; start < length; start = end) {
      const left = length - start;
      end = start + Math.ceil(left / Math.ceil(left / Math.max(usualRows, Math.min(grownRows(), mostRows))));
      const slices = vectors.map(({ values, picks }) => ({ values, picks: picks.subarray(start, end) }));
      try {
        yield this.batch(slices, end - start, arena);
      } finally {
        arena.release();
      }
    }
  }

  private batch(vectors: readonly Vector[], length: number, arena: Arena): Batch {
    const columns = new Map(
      this.needed.map((field, index) => [
        field,
        refineColumn(vectorColumn(vectors[index]!, arena), length, this.options.reading),
      ]),
    );
    const byField = new Map(this.needed.map((field, index) => [field, vectors[index]!]));
    const vectorOf = (name: string): Vector => byField.get(this.match(name)[0]!)!;
    const nests = vectors.some((vector) => vector.values.nested);
    return {
      length,
      malformed: [],
      lineCount: 0,
      skippedLines: 0,
      isColumnar: true,
      columnNames: () => this.columns.map((column) => column.name),
      column: (name) => {
        const [field, repeat] = this.match(name);
        if (repeat) throw new TestError(`${this.name} has more than one column named "${name}". Rename one of them.`);
        if (field && !columns.has(field)) throw new Error(`The column "${name}" was not among those asked for.`);
        return field && columns.get(field);
      },
      storedType: (name) => (this.match(name).length === 1 ? this.match(name)[0]!.type : undefined),
      stored: (name, row) => storedAt(vectorOf(name), row),
      packed: (name, rows, type) => this.packer.pack(vectorOf(name), rows, type, arena),
      detach: () => this.detach(vectors, length, arena),
      ...(nests && { document: (row) => this.document(vectors, row) }),
    };
  }

  private detach(vectors: readonly Vector[], length: number, arena: Arena): DetachedBatch | undefined {
    if (!kernels()) return undefined;
    this.ownTypes ??= this.needed
      .map(({ type, storage }) => storedTypeOf(type, storage, () => []))
      .map((type) => ({ ...type, width: widthOfType(type) }));
    const rows = countUp(length, arena);
    const columns = this.ownTypes.flatMap((type, at) => this.packer.pack(vectors[at]!, rows, type, arena) ?? []);
    if (columns.length < vectors.length) return undefined;
    return { data: { length, columns } satisfies PackedTable, restore: this.restore.bind(this) };
  }

  private *restore(data: unknown): Generator<Batch> {
    const { length, columns } = data as PackedTable;
    const vectors = this.needed.map(({ type }, at) =>
      unpackColumn(columns[at]!, this.ownTypes![at]!, type, this.options.timezone ?? 'UTC'),
    );
    const arena = new Arena();
    try {
      yield this.batch(vectors, length, arena);
    } finally {
      arena.release();
    }
  }

  /** A typed file can't leave a field out, so NULL stands for that. */
  private document(vectors: readonly Vector[], row: number): unknown {
    const members = this.needed.flatMap((field, index) =>
      field.topLevel ? [`${JSON.stringify(field.name)}:${jsonAt(vectors[index]!, row)}`] : [],
    );
    return JSON.parse(`{${members.join(',')}}`, function (this: unknown, _, value) {
      return value === null && !Array.isArray(this) ? undefined : value;
    });
  }

  private match(name: string): Field[] {
    let fields = this.matches.get(name);
    if (!fields) {
      fields = matchColumn(name, this.names).map((index) => this.fields[index]!);
      this.matches.set(name, fields);
    }
    return fields;
  }
}

function topLevelNames(fields: readonly TableField[]): string[] {
  return fields.filter((field) => field.topLevel).map((field) => field.name);
}

/** The fields inside a struct follow it, and take its new name as the start of their paths. */
function withAliases<Field extends TableField>(
  input: string,
  fields: readonly Field[],
  aliases: Aliases | undefined,
): readonly Field[] {
  if (aliases === undefined) return fields;
  const names = declaredNames(input, topLevelNames(fields), aliases).values();
  let [written, declared] = ['', ''];
  return fields.map((field) => {
    if (field.topLevel) [written, declared] = [field.name, names.next().value!];
    return { ...field, name: declared + field.name.slice(written.length) };
  });
}
