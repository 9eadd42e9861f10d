import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import { isNested } from '../data/packed-column.js';
import type { TablePlan } from '../engine/plan.js';
import type { Header } from '../engine/state/settings.js';
import type { TypedLayout, TypedRecords } from '../engine/typed/typed-check.js';
import { destinationKind } from '../export/destination-kind.js';
import { openOutput } from '../export/files/output.js';
import type { Publication } from '../export/publication.js';
import { areStoredAlike } from '../formats/columnar/typed-columns.js';
import type { Notify } from '../formats/copier.js';
import type { Input } from '../formats/input.js';
import { DEFAULT_FORMAT, formatNamed, formatOfPath, writableExtensions } from '../formats/registry.js';
import type { DatabaseLoad } from './database-load.js';
import { columnCopier, lineCopier } from './typed-copier.js';
import { type TypedTarget, typedLayout } from './typed-layout.js';
import { type ValidOutput, ValidWriter } from './valid-writer.js';

interface TypedOptions {
  readonly schema?: string | undefined;
  readonly publication: Publication;
}

/** The valid side of a gate as rowgate read it, for all the tables of a run. It must be released. */
export class TypedOutputs {
  private readonly layouts = new Map<string, TypedLayout>();

  private constructor(
    /** The format of its files. */
    readonly format: string,
    private readonly target: TypedTarget,
    readonly load: DatabaseLoad | undefined,
    private readonly publication: Publication,
  ) {}

  /** A directory, and a stream whose name tells no format, get CSV. */
  static async open(destination: string, { schema, publication }: TypedOptions): Promise<TypedOutputs> {
    const kind = destinationKind(destination);
    if (kind === 'database') {
      const { DatabaseLoad } = await import('./database-load.js');
      return new TypedOutputs('', 'database', await DatabaseLoad.open(destination, schema), publication);
    }
    const format =
      kind === 'directory'
        ? DEFAULT_FORMAT.name
        : (formatOfPath(destination) ?? (kind === 'stream' ? DEFAULT_FORMAT.name : ''));
    // Excel refuses a workbook that is named as if it had macros.
    const writer = format === '' || /\.xlsm$/i.test(destination) ? undefined : formatNamed(format).writer;
    const target = (await writer?.loadTableEncoder?.()) ?? (writer?.hasLines && (writer.isJson ? 'json' : 'csv'));
    if (target && !/\.(?:zstd?|zip)$/i.test(destination))
      return new TypedOutputs(format, target, undefined, publication);
    throw new RowgateError(`--typed can't write ${destination}. Name a ${writableExtensions()} file, or a database.`);
  }

  /** A stream's windows share one layout. */
  readonly layoutOf = (plan: TablePlan, header: Header): TypedLayout => {
    const { name } = plan.table;
    if (!this.layouts.has(name)) this.layouts.set(name, typedLayout(this.target, plan, header));
    return this.layouts.get(name)!;
  };

  /** @param pathOf Gives the table's file. */
  async openTable({ table }: TablePlan, pathOf: () => string, notify: Notify): Promise<ValidOutput<TypedRecords>> {
    const { target, load } = this;
    const layout = this.layouts.get(table.name)!;
    if (load) return guarded(await load.table(table, layout.columns, notify), layout, notify);
    const path = pathOf();
    const copier =
      layout.form === 'packed' && typeof target !== 'string' ? columnCopier(layout, target) : lineCopier(layout, path);
    return guarded(new ValidWriter(path, copier, await openOutput(path, this.publication), notify), layout, notify);
  }
}

/** A part may lack a nested column, but may not hold it in another shape than the first. */
function requireNesting(name: string, part: Input, first: Input, path: string): void {
  const placeIn = ({ columns = [] }: Input): number | undefined => matchColumn(name, columns)[0];
  const place = placeIn(part);
  if (part.columns && (place === undefined || areStoredAlike(part.storages?.[place], first.storages![placeIn(first)!])))
    return;
  throw new RowgateError(
    `'${name}' is nested differently in ${first.name} and ${part.name}, so their valid records can't share ${path}. Write them to a .jsonl file.`,
    { code: 'INPUT_INVALID', file: part.name },
  );
}

/** Keeps a value or a column from being lost without a word. */
function guarded(output: ValidOutput<TypedRecords>, layout: TypedLayout, notify: Notify): ValidOutput<TypedRecords> {
  const { path } = output;
  const { columns } = layout;
  let first: Input | undefined;
  let part: Input;
  return {
    path,
    begin(input) {
      part = input;
      first ??= input;
      if (layout.form === 'packed')
        for (const { name, packed } of layout.columns) if (isNested(packed)) requireNesting(name, input, first, path);
      const names = input.columns?.map(({ name }) => name) ?? input.partitionColumns ?? [];
      const extra = names.filter((name) => matchColumn(name, columns).length === 0);
      const named = extra.find((name) => name.trim() !== '');
      if (named) {
        throw new RowgateError(
          `${input.name} has the column '${named}' and the first part does not, so their valid records can't share ${path}. Name the widest part first.`,
          { code: 'INPUT_INVALID', file: input.name },
        );
      }
      if (extra.length > 0) notify(`${path} leaves out the columns of ${input.name} that have no name.`);
      return output.begin(input);
    },
    write(records, rows) {
      for (const name of records.leftOut) notify(`${path} leaves out the field '${name}'. Declare it to keep it.`);
      const column =
        records.unreadable.size === 0 ? undefined : rows.map((row) => records.unreadable.get(row)).find(Boolean);
      if (column === undefined) return output.write(records, rows);
      throw new RowgateError(
        `Can't write ${path}: a valid record of ${part.name} has a value in '${column}' that is not of its type. Let the data_type check fail such records, or leave out --typed.`,
        { code: 'DESTINATION_FAILED' },
      );
    },
    flush: () => output.flush(),
    commit: () => output.commit(),
    abort: () => output.abort(),
  };
}
