import { levelOfColumns } from '../../expression/array-paths.js';
import type { Scope } from '../../expression/tree.js';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import type { Check, Reporter } from '../checks/check.js';
import type { EvidenceTemplate } from '../evidence/evidence-template.js';
import type { Evidence } from '../evidence/failures.js';
import type { Elements } from './unnest.js';

/** What a check made of a run of one batch's elements. */
export interface Piece<Partial = unknown> {
  readonly partial: Partial;
  readonly length: number;
  /** Each element's row in the batch, as 16 bits, where the check may fail it later. */
  readonly owners: Chunk | undefined;
}

/** Undefined for a check that looks into no array. */
export function levelOfCheck(check: Check, scope: Scope): string | undefined {
  return check.level ?? levelOfColumns(check.columns, scope);
}

/** Whether the check's tally takes pieces, through `elementTally`. */
export function givesPieces(check: Check, level: string | undefined): boolean {
  return Boolean(level) && !check.takesAllElements;
}

/** Runs a check on elements as if they were records, and reports each failure at the record that holds the element. */
export function inspectElements(check: Check, level: string, elements: Elements, report: Reporter): unknown {
  let mayTemplate = true;
  const inspect = (some: Elements): unknown => {
    const own = new ElementReport(some, report);
    const partial = check.inspect(some, own);
    const finish = (found: unknown): unknown => {
      mayTemplate = own.passOn(mayTemplate);
      return found;
    };
    return partial instanceof Promise ? partial.then(finish) : finish(partial);
  };
  if (!givesPieces(check, level)) return inspect(elements);
  const waiting = elements.pieces();
  const pieces: Piece[] = [];
  const inspectRest = (): Piece[] | Promise<Piece[]> => {
    for (let some = waiting.shift(); some; some = waiting.shift()) {
      const { length, owners } = some;
      const add = (partial: unknown): void => {
        const isKept = check.failsLater && partial !== undefined;
        pieces.push({
          partial,
          length,
          owners: isKept ? report.keep(new Uint8Array(new Uint16Array(owners).buffer)) : undefined,
        });
      };
      const partial = inspect(some);
      if (partial instanceof Promise) return partial.then(add).then(inspectRest);
      add(partial);
    }
    return pieces;
  };
  return inspectRest();
}

/** Holds the failures back, to pass them on in the order of their elements. */
class ElementReport implements Reporter {
  readonly wantsResultRows: boolean;
  private readonly single: { readonly row: number; readonly evidence: () => Evidence }[] = [];
  private readonly templated: { readonly rows: Int32Array; readonly template: EvidenceTemplate }[] = [];

  constructor(
    private readonly elements: Elements,
    private readonly report: Reporter,
  ) {
    this.wantsResultRows = report.wantsResultRows;
  }

  readonly evaluated: Reporter['evaluated'] = (count) => this.report.evaluated(count);
  readonly cause: Reporter['cause'] = (reason, count) => this.report.cause(reason, count);
  readonly result: Reporter['result'] = (row) => this.report.result(row);
  readonly results: Reporter['results'] = (count) => this.report.results(count);
  readonly keep: Reporter['keep'] = (bytes) => this.report.keep(bytes);

  fail(row: number, evidence: () => Evidence): void {
    this.single.push({ row, evidence });
  }

  failRows(rows: Int32Array, template: EvidenceTemplate): void {
    this.templated.push({ rows, template });
  }

  recordError(row: number, message: string): void {
    this.report.recordError(this.elements.owners[row]!, message);
  }

  /**
   * A report puts templated rows first, so after any other, the next piece's rows can't be templated: a record's
   * elements may lie in both.
   * @returns Whether they still can.
   */
  passOn(mayTemplate: boolean): boolean {
    const { single, templated, elements, report } = this;
    if (mayTemplate && single.length === 0 && templated.length <= 1) {
      for (const { rows, template } of templated) report.failRows(rows, template, elements);
      return true;
    }
    for (const { rows, template } of templated)
      for (const row of rows) single.push({ row, evidence: () => template.evidence(elements, row) });
    for (const { row, evidence } of single.sort((a, b) => a.row - b.row)) report.fail(elements.owners[row]!, evidence);
    return false;
  }
}
