import { Field, Schema } from 'apache-arrow';
import type { Batch } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import type { Input } from '../../read/input.js';
import { tableOf } from '../../write/arrow/build-columns.js';
import { type TypedColumnBuilder, typedColumnBuilder } from '../../write/arrow/typed-columns.js';
import { ArrowFileEncoder } from '../../write/formats/arrow-file.js';
import type { Encoder } from '../../write/formats/encoder.js';
import { ParquetEncoder } from '../../write/formats/parquet.js';
import { requireColumns } from './text-copier.js';
import type { Copier, Notify } from './valid-writer.js';

interface Target {
  readonly builders: readonly TypedColumnBuilder[];
  readonly schema: Schema;
  readonly encoder: Encoder;
}

/** Writes records of Arrow or Parquet again, with the types of the first part. */
export class TypedCopier implements Copier {
  private target: Target | undefined;
  private part: Input;

  constructor(
    private readonly first: Input,
    private readonly timezone: string,
    private readonly notify: Notify,
  ) {
    this.part = first;
  }

  begin(input: Input): Uint8Array {
    requireColumns(input, this.first);
    this.part = input;
    return new Uint8Array(0);
  }

  copy(batch: Batch, rows: readonly number[]): Uint8Array {
    if (rows.length === 0) return new Uint8Array(0);
    if (batch.document) this.notify(`${this.first.name}: the valid records hold their nested columns as JSON text.`);
    const columns = this.first.columns!.map(({ name }) => {
      const column = batch.column(name);
      return rows.map((row) => column?.text(row) ?? null);
    });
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
    const builders = columns.map(({ type }, at) => typedColumnBuilder(type, samples[at] ?? [], this.timezone));
    const schema = new Schema(columns.map(({ name }, at) => new Field(name, builders[at]!.type, true)));
    return {
      builders,
      schema,
      encoder: this.first.format === 'arrow' ? new ArrowFileEncoder(schema) : new ParquetEncoder(schema),
    };
  }

  private refuse({ name, type }: Field): never {
    throw new RowgateError(
      `${this.part.name}: a value of '${name}' can't be written exactly as ${type}, the type of the earlier valid records. Put each part through the gate on its own, or use --invalid alone.`,
    );
  }
}
