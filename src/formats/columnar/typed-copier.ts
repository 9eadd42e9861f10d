import type { Batch } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import type { PackedColumn, PackedSchema } from '../../data/packed-column.js';
import { withArena } from '../../wasm/arena.js';
import type { Copier } from '../copier.js';
import { requireColumns } from '../copier.js';
import type { TableEncoder, TableEncoderClass } from '../encoder.js';
import type { Input } from '../input.js';
import { areStoredAlike, nameOfStoredType, packCells, storedTypeOf } from './typed-columns.js';

interface Target {
  readonly columns: PackedSchema['columns'];
  readonly encoder: TableEncoder;
}

/** Writes records of Arrow or Parquet again, a column at a time, with the types of the first part. */
export class TypedCopier implements Copier {
  private target: Target | undefined;
  private part: Input;
  /** What the current part calls each column of the first. */
  private names: readonly (string | undefined)[] = [];

  constructor(
    private readonly first: Input,
    private readonly timezone: string,
    private readonly Encoder: TableEncoderClass,
  ) {
    this.part = first;
  }

  begin(input: Input): Uint8Array {
    requireColumns(input, this.first);
    this.part = input;
    const names = input.columns!.map(({ name }) => name);
    this.names = this.first.columns!.map(({ name }, at) => {
      const [place, repeat] = matchColumn(name, names);
      if (repeat !== undefined)
        throw new RowgateError(`${input.name} has more than one column named '${name}'. Rename one of them.`, {
          code: 'INPUT_INVALID',
          file: input.name,
        });
      if (place === undefined) return undefined;
      const [ours, theirs] = [this.first.storages?.[at], input.storages?.[place]];
      if (areStoredAlike(theirs, ours)) return names[place];
      const difference = [ours, theirs].some((each) => typeof each === 'object')
        ? 'nested differently in'
        : 'binary in only one of';
      throw new RowgateError(
        `'${name}' is ${difference} ${this.first.name} and ${input.name}, so their valid records can't share a file. Put each through the gate on its own.`,
        { code: 'INPUT_INVALID', file: input.name },
      );
    });
    return new Uint8Array(0);
  }

  copy(batch: Batch, rows: readonly number[]): Uint8Array {
    if (rows.length === 0) return new Uint8Array(0);
    const cellsOf = (at: number): (string | null)[] => {
      const name = this.names[at];
      return Array.from(rows, (row) => (name === undefined ? null : batch.stored!(name, row)));
    };
    this.target ??= this.targetFor(cellsOf);
    const { columns, encoder } = this.target;
    return withArena((arena) => {
      const placedRows = arena.placeWords(rows);
      const packed = columns.map(({ type }, at): PackedColumn => {
        const name = this.names[at];
        const quick = name === undefined ? undefined : batch.packed?.(name, placedRows, type);
        return quick ?? packCells(cellsOf(at), type, this.timezone) ?? this.refuse(columns[at]!);
      });
      return encoder.encode({ length: rows.length, columns: packed });
    });
  }

  flush(): Uint8Array {
    return this.target?.encoder.flush?.() ?? new Uint8Array(0);
  }

  finish(): Uint8Array {
    return (this.target ?? this.targetFor(() => [])).encoder.finish();
  }

  private targetFor(sampleOf: (column: number) => readonly (string | null)[]): Target {
    const columns = this.first.columns!.map(({ name, type }, at) => {
      const stored = storedTypeOf(type, this.first.storages?.[at], () => sampleOf(at));
      return { name: this.first.writtenNames?.[at] ?? name, type: { ...stored, ...this.Encoder.layoutOf!(stored) } };
    });
    return { columns, encoder: new this.Encoder({ columns }) };
  }

  private refuse({ name, type }: Target['columns'][number]): never {
    throw new RowgateError(
      `${this.part.name}: a value of '${name}' can't be written exactly as ${nameOfStoredType(type)}, the type of the earlier valid records. Put each part through the gate on its own, or use --invalid alone.`,
      { code: 'DESTINATION_FAILED', file: this.part.name },
    );
  }
}
