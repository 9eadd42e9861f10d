import { Field, Schema, type Table } from 'apache-arrow';
import type { Batch } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import type { Copier } from '../copier.js';
import { requireColumns } from '../copier.js';
import type { Encoder } from '../encoder.js';
import type { Input } from '../input.js';
import { tableOf } from './build-columns.js';
import { type TypedColumnBuilder, typedColumnBuilder } from './typed-columns.js';

export type TableEncoderClass = new (schema: Schema) => Encoder<Table>;

interface Target {
  readonly builders: readonly TypedColumnBuilder[];
  readonly schema: Schema;
  readonly encoder: Encoder<Table>;
}

/** Writes records of Arrow or Parquet again, with the types of the first part. */
export class TypedCopier implements Copier {
  private target: Target | undefined;
  private part: Input;
  /** What the current part calls each column of the first. */
  private names: readonly (string | undefined)[] = [];

  constructor(
    private readonly first: Input,
    private readonly timezone: string,
    private readonly TableEncoder: TableEncoderClass,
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
        throw new RowgateError(`${input.name} has more than one column named '${name}'. Rename one of them.`);
      if (place === undefined) return undefined;
      if ((input.storages?.[place] === 'binary') === (this.first.storages?.[at] === 'binary')) return names[place];
      throw new RowgateError(
        `'${name}' is binary in only one of ${this.first.name} and ${input.name}, so their valid records can't share a file. Put each through the gate on its own.`,
      );
    });
    return new Uint8Array(0);
  }

  copy(batch: Batch, rows: readonly number[]): Uint8Array {
    if (rows.length === 0) return new Uint8Array(0);
    const columns = this.names.map((name) => rows.map((row) => (name === undefined ? null : batch.stored!(name, row))));
    this.target ??= this.targetFor(columns);
    const { builders, schema, encoder } = this.target;
    const data = builders.map((builder, at) => builder.build(columns[at]!) ?? this.refuse(schema.fields[at]!));
    return Buffer.from(encoder.encode(tableOf(schema, rows.length, data)));
  }

  finish(): Uint8Array {
    return (this.target ?? this.targetFor([])).encoder.finish!();
  }

  private targetFor(samples: readonly (readonly (string | null)[])[]): Target {
    const columns = this.first.columns!;
    const builders = columns.map(({ type }, at) =>
      typedColumnBuilder(type, this.first.storages?.[at], samples[at] ?? [], this.timezone),
    );
    const schema = new Schema(
      columns.map(({ name }, at) => new Field(name, builders[at]!.type, true, builders[at]!.metadata)),
    );
    return { builders, schema, encoder: new this.TableEncoder(schema) };
  }

  private refuse({ name, type }: Field): never {
    throw new RowgateError(
      `${this.part.name}: a value of '${name}' can't be written exactly as ${type}, the type of the earlier valid records. Put each part through the gate on its own, or use --invalid alone.`,
    );
  }
}
