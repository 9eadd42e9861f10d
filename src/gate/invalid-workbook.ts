import { setImmediate } from 'node:timers/promises';
import { matchColumn } from '../data/column-names.js';
import { distinctNames } from '../data/distinct-names.js';
import { openOutput } from '../export/files/output.js';
import type { Publication } from '../export/publication.js';
import { childrenOf, type Expr } from '../expression/tree.js';
import { continuedColumn, continuedMark, RETURNED_SHEET, SHEET_COLUMNS } from '../formats/returned/added-columns.js';
import {
  firstPiece,
  LONGEST_CELL,
  requireRoom,
  type SheetColumn,
  type SheetRow,
  startOf,
  WorkbookWriter,
} from '../formats/xlsx/workbook-writer.js';
import type { Test } from '../rules/suite.js';
import type { HeldRow, InvalidFile, InvalidLayout, OwnColumn, PlacedRecord } from './invalid-layout.js';
import type { FailedRule } from './verdicts.js';

const INSTRUCTIONS =
  'Correct the red cells, and send this file in again. A yellow cell is only a warning. The grey columns can stay as they are.';
const RETYPE = `Type its values from "${SHEET_COLUMNS.raw}" into the cells of this row.`;
const PROBLEMS_WIDTH = 64;

interface Problem {
  readonly text: string;
  readonly isError: boolean;
  /** Those whose cells are marked. */
  readonly columns: readonly string[];
}

interface Reasons {
  readonly problems: readonly Problem[];
  readonly row: number;
  readonly path: string;
  readonly raw: string | null;
}

/** The layout for a person: a sheet in which each bad cell is coloured, and each row says what to correct. */
export class InvalidWorkbook implements InvalidLayout<Reasons> {
  readonly needsAllRecords = true;
  private readonly columnsByTest: ReadonlyMap<string, readonly string[]>;
  private rows = 0;
  private hasRaw = false;
  private mostContinued = 0;

  constructor(
    private readonly destination: string,
    tests: readonly Test[],
    private readonly publication: Publication,
  ) {
    this.columnsByTest = new Map(tests.map((test) => [test.name, testedColumns(test)]));
  }

  reasonsOf({ cells, failures, line, number, path, raw }: PlacedRecord): Reasons {
    requireRoom(++this.rows);
    const continued: string[] = [];
    for (const text of [...cells, raw]) firstPiece(text, continued, continuedMark);
    this.mostContinued = Math.max(this.mostContinued, continued.length);
    this.hasRaw ||= raw !== null;
    const problems = failures.map((failure) => this.problemOf(failure));
    return { problems, row: line ?? number, path, raw };
  }

  async open(columns: readonly OwnColumn[], partCount: number): Promise<InvalidFile<Reasons>> {
    const names = columns.map(({ written }) => written);
    const { problems, row, file, raw } = SHEET_COLUMNS;
    const hasParts = partCount > 1;
    const added: Omit<SheetColumn, 'style'>[] = [
      { name: problems, width: PROBLEMS_WIDTH, note: INSTRUCTIONS },
      { name: row },
      ...(hasParts ? [{ name: file }] : []),
      ...(this.hasRaw ? [{ name: raw, width: PROBLEMS_WIDTH / 2 }] : []),
      ...Array.from({ length: this.mostContinued }, (_, index) => ({ name: continuedColumn(index + 1) })),
    ];
    const headings = distinctNames([...names, ...added.map(({ name }) => name)]).slice(names.length);
    const writer = new WorkbookWriter(RETURNED_SHEET, [
      ...names.map((name): SheetColumn => ({ name, style: 'text' })),
      ...added.map((column, at): SheetColumn => ({ ...column, name: headings[at]!, style: 'remark' })),
    ]);
    const output = await openOutput(this.destination, this.publication);
    return {
      write: async (rows) => {
        await output.write(writer.add(rows.map((each) => this.sheetRow(each, columns, hasParts))));
        // zlib frees its buffers only when the event loop turns.
        await setImmediate();
      },
      async commit(): Promise<void> {
        await output.write(writer.finish());
        await output.commit();
      },
      abort: () => output.abort(),
    };
  }

  private problemOf({ RULE_NAME, SEVERITY, ATTRIBUTE, EXPLANATION }: FailedRule): Problem {
    const isError = SEVERITY === 'error';
    const words = EXPLANATION.replace(' (NULL) is missing', ' is missing')
      .replaceAll(' is (NULL)', ' is empty')
      .replaceAll(' (NULL)', ' (empty)');
    const columns = [...(ATTRIBUTE === null ? [] : [ATTRIBUTE]), ...(this.columnsByTest.get(RULE_NAME) ?? [])];
    return { text: words, isError, columns: [...new Set(columns)] };
  }

  private sheetRow({ cells, reasons }: HeldRow<Reasons>, columns: readonly OwnColumn[], hasParts: boolean): SheetRow {
    const { row, path, raw } = reasons;
    const problems = reasons.problems.map((problem) => inSendersWords(problem, columns));
    const continued: string[] = [];
    const own: SheetRow[number][] = cells.map((text) => firstPiece(text, continued, continuedMark));
    for (const [place, found] of problemsByPlace(problems, columns)) {
      const style = found.some(({ isError }) => isError) ? 'error' : 'warning';
      own[place] = { value: own[place] as string | null, style, note: found.map(({ text }) => text).join('\n') };
    }
    const lines = [...problems.map(({ text }) => text), ...(raw === null ? [] : [RETYPE])];
    return [
      ...own,
      cutToCell(lines.join('\n')),
      row,
      ...(hasParts ? [path] : []),
      ...(this.hasRaw ? [firstPiece(raw, continued, continuedMark)] : []),
      ...continued,
    ];
  }
}

/** An explanation names a column before its value. The sender knows that column by its heading. */
function inSendersWords(problem: Problem, columns: readonly OwnColumn[]): Problem {
  let { text } = problem;
  for (const name of problem.columns) {
    const written = columns[matchColumn(name, columns)[0] ?? -1]?.written ?? name;
    if (text.startsWith(`${name} `)) text = written + text.slice(name.length);
    text = text.replace(` ${name} is `, () => ` ${written} is `);
  }
  return { ...problem, text: problem.isError ? text : `Warning: ${text}` };
}

function problemsByPlace(problems: readonly Problem[], names: readonly OwnColumn[]): Map<number, Problem[]> {
  const byPlace = new Map<number, Problem[]>();
  // A nested field lies in the cell of its outermost one.
  const placeOf = (name: string): number[] =>
    [...matchColumn(name, names), ...matchColumn(name.split(/[.[]/)[0]!, names)].slice(0, 1);
  for (const problem of problems) {
    for (const place of new Set(problem.columns.flatMap(placeOf)))
      byPlace.set(place, [...(byPlace.get(place) ?? []), problem]);
  }
  return byPlace;
}

/** The columns are fixed before the sentences are worded, so these can't be continued. Each marked cell has its own. */
function cutToCell(text: string): string {
  if (text.length <= LONGEST_CELL) return text;
  const remark = `… [cut from ${text.length} characters]`;
  return startOf(text, LONGEST_CELL - remark.length) + remark;
}

/** The columns whose values fail the test together. Those of its filters only chose the record. */
function testedColumns({ shape }: Test): string[] {
  if (shape.kind === 'row') return columnsIn(shape.check);
  if (shape.kind === 'duplicate') return shape.keys.flatMap(({ expr }) => columnsIn(expr));
  return shape.kind === 'lookup' ? columnsIn(shape.key.expr) : [];
}

function columnsIn(node: Expr): string[] {
  return node.kind === 'column' ? [node.name] : childrenOf(node).flatMap(columnsIn);
}
