import { isUtf8 } from 'node:buffer';
import type { Spans } from '../../data/batch.js';
import type { TextData } from '../../data/column-batch.js';
import { hasLoneSurrogate } from '../../data/wtf8.js';
import { textColumn } from '../../formats/text-column.js';
import { type Arena, copyTogether, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { gatherWords, placeSpans, sizeOfSpans } from '../../wasm/spans.js';
import type { Records } from '../records/records.js';
import type { EvidenceTemplate } from './evidence-template.js';
import type { FailureId } from './failure-id.js';
import { recordIdentity } from './failure-identity.js';
import type { Evidence, Failure, Failures } from './failures.js';
import { EVIDENCE_TEXTS, failuresOf, failuresWhere, NO_FAILURES } from './failures.js';
import type { Style } from './template.js';
import { STYLES } from './template.js';

const LITERAL = 1;
const IDENTITY_COLUMN = EVIDENCE_TEXTS.length;
const NO_STEPS = EVIDENCE_TEXTS.flatMap(() => [0, 0, 0, 0]);
/** The most bytes that one byte of a cell can become, which is `\u0000` in JSON, and what a style adds around it. */
const JSON_GROWTH = 6;
const STYLE_BYTES = 8;

/** Where some records lie among those of a list, which may span several batches. */
export interface Offset {
  readonly row: number;
  readonly line: number;
  /** Where they are elements: in the heap, the row of the record that holds each. */
  readonly owners?: Int32Array;
}

/** Collects failures, and gives them in the export's order. Those of one row keep the order in which they came. */
export interface FailureList {
  /** @param template Undefined if nobody will read the evidence. `rows` lies in the heap. */
  addRows(
    check: number,
    records: Records,
    rows: Int32Array,
    template: EvidenceTemplate | undefined,
    offset?: Offset,
  ): void;
  addEach(
    check: number,
    records: Records,
    rows: readonly number[],
    evidence: readonly (Evidence | undefined)[],
    offset?: Offset,
  ): void;
  /** The records that were added must not have been released. */
  finish(): Failures;
}

/** @param arena Undefined for a caller that wants the evidence as objects. */
export function failureList(arena: Arena | undefined): FailureList {
  return arena && kernels() ? new ColumnList(arena) : new ObjectList();
}

const NO_OFFSET: Offset = { row: 0, line: 0 };

class ObjectList implements FailureList {
  private readonly failures: Failure[] = [];

  addRows(
    check: number,
    records: Records,
    rows: Int32Array,
    template: EvidenceTemplate | undefined,
    offset = NO_OFFSET,
  ): void {
    for (const row of rows) this.add(check, records, row, template?.evidence(records, row), offset);
  }

  addEach(
    check: number,
    records: Records,
    rows: readonly number[],
    evidence: readonly (Evidence | undefined)[],
    offset = NO_OFFSET,
  ): void {
    for (const [place, row] of rows.entries()) this.add(check, records, row, evidence[place], offset);
  }

  finish(): Failures {
    return this.failures.length === 0 ? NO_FAILURES : failuresOf(this.failures.sort((a, b) => a.row - b.row));
  }

  private add(check: number, { batch }: Records, row: number, evidence: Evidence | undefined, offset: Offset): void {
    this.failures.push({
      check,
      row: offset.row + (offset.owners?.[row] ?? row),
      line: batch.line ? offset.line + batch.line(row) : -1,
      evidence,
    });
  }
}

/** Failures of one check that share their templates. */
interface Group {
  readonly check: number;
  readonly rows: Int32Array;
  readonly lines: Int32Array | undefined;
  readonly offset: Offset;
  /** The address of its first template's steps, as wasm/assembly/template.ts takes them. The others follow. */
  readonly steps: number;
}

/** Fills each test's byte templates straight into Arrow columns, so that a failure costs no JavaScript. */
class ColumnList implements FailureList {
  private readonly wasm = kernels()!;
  private readonly groups: Group[] = [];
  /** For each of `EVIDENCE_TEXTS`, and then the identities: the most bytes that it can come to. */
  private readonly sizes = [...EVIDENCE_TEXTS.map(() => 0), 0];
  private hasIdentities = false;
  private length = 0;
  private span = 0;

  constructor(private readonly arena: Arena) {}

  addRows(
    check: number,
    records: Records,
    rows: Int32Array,
    template: EvidenceTemplate | undefined,
    offset = NO_OFFSET,
  ): void {
    const { length } = rows;
    const steps: number[] = [];
    if (template === undefined) steps.push(...NO_STEPS);
    else {
      const { literals, parts } = template.encoded;
      const address = this.arena.addressOf(literals);
      for (let column = 0; column < parts.length; column++) {
        for (const part of parts[column]!) {
          if ('size' in part) {
            steps.push(LITERAL, address + part.start, part.size, 0);
            this.sizes[column]! += part.size * length;
          } else {
            const cells = part.cells?.(records, rows);
            const spans = cells?.spans ?? this.spansOf(Array.from(rows, (row) => part.text(records, row)));
            this.addCells(steps, column, cells?.style ?? 'cell', spans, length);
          }
        }
        steps.push(0, 0, 0, 0);
      }
    }
    const identifies = template && records.layout.plan.identifies;
    this.addGroup(
      check,
      records,
      rows,
      offset,
      steps,
      identifies ? Array.from(rows, (row) => recordIdentity(records, row)) : undefined,
    );
  }

  addEach(
    check: number,
    records: Records,
    rows: readonly number[],
    evidence: readonly (Evidence | undefined)[],
    offset = NO_OFFSET,
  ): void {
    const steps: number[] = [];
    for (const [column, name] of EVIDENCE_TEXTS.entries()) {
      this.addCells(steps, column, 'cell', this.spansOf(evidence.map((each) => each?.[name] ?? null)), rows.length);
      steps.push(0, 0, 0, 0);
    }
    const identities = records.layout.plan.identifies ? evidence.map((each) => each?.identity) : undefined;
    this.addGroup(check, records, this.arena.placeWords(rows), offset, steps, identities);
  }

  finish(): Failures {
    const { wasm, arena, groups, length } = this;
    if (length === 0) return NO_FAILURES;
    const order = this.order();
    const pick = (sourceOf: (group: Group) => [array: Int32Array | undefined, add: number]): Int32Array => {
      const sources = this.arena.placeWords(
        groups.map(sourceOf).flatMap(([array, add]) => [array?.byteOffset ?? 0, add]),
      );
      const out = arena.words(length);
      wasm.pickNumbers(sources.byteOffset, order.byteOffset, length, out.byteOffset);
      return out;
    };
    const templates = arena.placeWords(groups.map(({ steps }) => steps));
    const fill = (column: number): ArrayBufferView[] => {
      const [offsets, nulls, bytes] = [
        arena.words(length + 1),
        arena.bytes(Math.ceil(length / 8)),
        arena.bytes(this.sizes[column]!),
      ];
      const size = wasm.fillColumn(
        templates.byteOffset,
        order.byteOffset,
        length,
        offsets.byteOffset,
        nulls.byteOffset,
        bytes.byteOffset,
      );
      wasm.nextTemplates(templates.byteOffset, groups.length);
      return [offsets, nulls, bytes.subarray(0, size)];
    };
    const columns = [...this.sizes.keys()].slice(0, this.hasIdentities ? undefined : IDENTITY_COLUMN);
    const [checks, rows, lines, ...buffers] = copyTogether([
      pick(({ check }) => [undefined, check]),
      pick(({ rows, offset }) => [rows, offset.row]),
      pick(({ lines, offset }) => [lines, lines ? offset.line : -1]),
      ...columns.flatMap(fill),
    ]);
    const [recordId, attribute, value, explanation, attributes, identities] = columns.map((column): TextData => {
      const [offsets, nulls, bytes] = buffers.slice(column * 3);
      return { kind: 'text', offsets: wordsOf(offsets!), nulls, bytes: bytes! };
    }) as [TextData, TextData, TextData, TextData, TextData, TextData?];
    const evidence = { recordId, attribute, value, explanation, attributes, identities };
    const failures = { length, checks: wordsOf(checks!), rows: wordsOf(rows!), lines: wordsOf(lines!), evidence };
    // A typed file can hold text that is not UTF-8. As strings, it gets replacement characters.
    return EVIDENCE_TEXTS.every((name) => isUtf8(evidence[name].bytes))
      ? failures
      : failuresWhere(failures, () => true);
  }

  /** For each failure in turn: its group, and its place in that. */
  private order(): Int32Array {
    const { wasm, arena, length, span } = this;
    const [listed, order] = [arena.allocate(length * 12), arena.words(length * 2)];
    let at = listed;
    for (const [index, { rows, offset }] of this.groups.entries())
      at = wasm.listFailures(rows.byteOffset, rows.length, offset.row, index, at);
    wasm.orderFailures(listed, length, span, arena.allocate((span + 1) * 4), order.byteOffset);
    return order;
  }

  private addGroup(
    check: number,
    records: Records,
    rows: Int32Array,
    offset: Offset,
    steps: number[],
    identities: readonly (FailureId | undefined)[] | undefined,
  ): void {
    if (identities) {
      this.hasIdentities = true;
      this.addCells(steps, IDENTITY_COLUMN, 'cell', this.spansOf(identities.map((each) => each ?? null)), rows.length);
    }
    steps.push(0, 0, 0, 0);
    const lines = records.lines();
    const { arena } = this;
    const { owners } = offset;
    this.groups.push({
      check,
      rows: owners ? gatherWords(owners, rows, arena) : rows,
      lines: lines && gatherWords(lines, rows, arena),
      offset,
      steps: arena.placeWords(steps).byteOffset,
    });
    this.length += rows.length;
    this.span = Math.max(this.span, offset.row + (owners ? (owners.at(-1) ?? 0) + 1 : records.length));
  }

  private addCells(steps: number[], column: number, style: Style, spans: Spans, count: number): void {
    steps.push(STYLES[style].code, spans.bytes.byteOffset, spans.starts.byteOffset, spans.ends.byteOffset);
    this.sizes[column]! +=
      sizeOfSpans(spans, count, this.arena) * (style === 'json' ? JSON_GROWTH : 1) + STYLE_BYTES * count;
  }

  private spansOf(texts: readonly (string | null)[]): Spans {
    // Half of a surrogate pair becomes a replacement character, as in any file that is written.
    const whole = texts.map((text) => (text !== null && hasLoneSurrogate(text) ? Buffer.from(text).toString() : text));
    return placeSpans(textColumn(whole).spans(), texts.length, this.arena);
  }
}
