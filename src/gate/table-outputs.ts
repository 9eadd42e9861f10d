import { join } from 'node:path';
import type { Batch } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import { decimalMark } from '../data/parse/numeral.js';
import type { TablePlan } from '../engine/plan.js';
import type { Scratch } from '../engine/spill/scratch.js';
import type { TypedRecords } from '../engine/typed/typed-check.js';
import { destinationKind } from '../export/destination-kind.js';
import { openOutput } from '../export/files/output.js';
import { safeName } from '../export/files/safe-name.js';
import type { Publication } from '../export/publication.js';
import { canStore } from '../formats/columnar/typed-columns.js';
import type { Notify } from '../formats/copier.js';
import type { Blocks, Decoder, Input } from '../formats/input.js';
import { batchOfText, type RecordText } from '../formats/record-text.js';
import { createDecoder, DEFAULT_FORMAT, writerOfPath } from '../formats/registry.js';
import { aliasesOf } from '../rules/aliases.js';
import type { Test } from '../rules/suite.js';
import { type HeldRecord, reasonColumns } from './invalid-layout.js';
import { InvalidLines } from './invalid-lines.js';
import { InvalidTable, type InvalidWriter } from './invalid-writer.js';
import type { TypedOutputs } from './typed-outputs.js';
import { copiedFormat, inputCopier, type ValidOutput, ValidWriter } from './valid-writer.js';
import { isHeld, type Verdicts } from './verdicts.js';

export interface GateOptions {
  readonly valid?: string | undefined;
  readonly invalid?: string | undefined;
  readonly typed?: boolean | undefined;
  readonly schema?: string | undefined;
  readonly allowPartial?: boolean | undefined;
  readonly escapeFormulas?: boolean | undefined;
  readonly publication: Publication;
}

export interface TableContext {
  readonly options: GateOptions;
  readonly timezone: string;
  readonly scratch: Scratch;
  readonly notify: Notify;
  /** For a valid side that is typed. */
  readonly typed: TypedOutputs | undefined;
  /** Registers an output path. Throws if it is an input or another output. */
  claim(path: string): void;
}

/** One batch's records as they came: as their text, where the part's decoder can read that again. */
export type InputRecords = RecordText | Batch;

/** One batch's records, in the forms that the outputs need. */
export interface GateRecords {
  readonly length: number;
  readonly input: InputRecords | undefined;
  readonly typed: TypedRecords | undefined;
}

/** The two outputs of one table. Each record goes to exactly one. */
export class TableOutputs {
  valid: ValidOutput<Batch | TypedRecords> | undefined;
  invalid: InvalidWriter | undefined;
  private opened = false;
  private part!: Input;
  private partDecoder: Promise<Decoder> | undefined;

  constructor(
    private readonly plan: TablePlan,
    private readonly tests: readonly Test[],
    private readonly context: TableContext,
  ) {}

  async begin(input: Input): Promise<void> {
    this.refuseAlterations(input);
    [this.part, this.partDecoder] = [input, undefined];
    if (!this.opened) await this.open(input);
    await this.invalid?.begin(input);
    await this.valid?.begin(input);
  }

  /** Valid records are loaded downstream, so the gate stops if a column can't be copied without changing it. */
  refuseAlterations({ name, columns = [], storages }: Input): void {
    if (this.context.options.valid === undefined || this.context.typed || storages === undefined) return;
    const lost = columns.filter(({ type }, at) => !canStore(type, storages[at]));
    if (lost.length === 0) return;
    throw new RowgateError(
      `${name}: --valid can't keep the type of a column that holds intervals, a union or a VARIANT (${lost.map((column) => column.name).join(', ')}). Add --typed, which writes it as text.`,
    );
  }

  async write({ length, input, typed }: GateRecords, failures: Verdicts['failures'], firstLine: number): Promise<void> {
    const batch = input && 'bounds' in input ? batchOfText(input, await this.decoder()) : input;
    const heldRows = new Uint8Array(length);
    for (const [row, failed] of failures) heldRows[row] = Number(isHeld(failed));
    await this.invalid?.write(batch!, heldRecords(batch!, rowsWith(heldRows, 1), failures, firstLine));
    await this.valid?.write(typed ?? batch!, rowsWith(heldRows, 0));
  }

  /** Not the pipeline's own decoder, whose batch may still be on loan. */
  private decoder(): Promise<Decoder> {
    this.partDecoder ??= createDecoder((this.part.content as Blocks).decoder);
    return this.partDecoder;
  }

  private async open(first: Input): Promise<void> {
    const { options } = this.context;
    this.opened = true;
    if (options.invalid !== undefined)
      this.invalid = await this.openInvalid(this.pathIn(options.invalid, DEFAULT_FORMAT.name), first);
    if (options.valid !== undefined) this.valid = await this.openValid(options.valid, first);
  }

  private async openValid(destination: string, first: Input): Promise<ValidOutput<Batch | TypedRecords>> {
    const { options, timezone, notify, typed } = this.context;
    if (typed) return typed.openTable(this.plan, () => this.pathIn(destination, typed.format), notify);
    const path = this.pathIn(destination, copiedFormat(first.format));
    const copier = await inputCopier(path, first, { timezone, notify });
    return new ValidWriter(path, copier, await openOutput(path, options.publication), notify);
  }

  private async openInvalid(path: string, first: Input): Promise<InvalidWriter> {
    const { options, scratch } = this.context;
    if (first.columns === undefined && writerOfPath(path)?.isJson) {
      return new InvalidLines(await openOutput(path, options.publication), ({ name }) => {
        throw new RowgateError(
          `${name} is not JSON as ${first.name} is, so they can't share ${path}. Name a .csv file for --invalid.`,
          { code: 'INPUT_INVALID', file: name },
        );
      });
    }
    const { escapeFormulas = true, publication } = options;
    const { columns, reading } = this.plan.table;
    const layout = writerOfPath(path)?.isWorkbook
      ? new (await import('./invalid-workbook.js')).InvalidWorkbook(path, this.tests, publication)
      : reasonColumns(path, { escapeFormulas, publication });
    const declaredColumns = columns.map(({ name }) => name);
    const decimal = reading.typedInput ? '.' : decimalMark(reading);
    const textColumns = columns.filter(({ type }) => type.kind === 'text').map(({ name }) => name);
    const aliases = aliasesOf(this.plan.table);
    return new InvalidTable(path, layout, { scratch, declaredColumns, aliases, decimal, textColumns, publication });
  }

  private pathIn(destination: string, extension: string): string {
    if (destinationKind(destination) !== 'directory') return destination;
    const path = join(destination, `${safeName(this.plan.table.name)}.${extension}`);
    this.context.claim(path);
    return path;
  }
}

function rowsWith(flags: Uint8Array, flag: number): number[] {
  const rows = new Array<number>(flags.length);
  let count = 0;
  for (let row = 0; row < flags.length; row++) if (flags[row] === flag) rows[count++] = row;
  rows.length = count;
  return rows;
}

function heldRecords(batch: Batch, rows: number[], failures: Verdicts['failures'], firstLine: number): HeldRecord[] {
  const malformed = new Map(batch.malformed.map(({ row, text }) => [row, text]));
  return rows.map((row) => ({
    row,
    line: batch.line ? firstLine + batch.line(row) : null,
    failures: failures.get(row)!,
    raw: malformed.get(row) ?? null,
  }));
}
