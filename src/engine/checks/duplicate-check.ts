import { INTEGER } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { levelOfColumns } from '../../expression/array-paths.js';
import { isText } from '../../expression/binding/types.js';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import type { DuplicateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { copyOut, wordsOf } from '../../wasm/arena.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { TestSubject } from '../evidence/subject.js';
import { KeyEncoder } from '../keys/key-encoder.js';
import type { Repeat } from '../keys/key-index.js';
import type { KeyChunk } from '../keys/resolve-keys.js';
import { partitioned } from '../keys/resolve-keys.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { KeyParts } from '../spill/snapshot.js';
import { takeSnapshot } from '../spill/snapshot.js';
import type { Check, Reporter } from './check.js';
import { keysOfRecords } from './lookup-keys.js';
import { resultColumn } from './record-results.js';
import { RowSelector } from './row-selector.js';

/** One batch's share of a duplicate test. */
export interface BatchKeys {
  /** Where repeats must be told as they are met. */
  readonly entries: Int32Array | undefined;
  /** Set ahead of the tally, where a table's tests must find their repeats together. */
  readonly repeats?: Repeat[];
  /** Where the keys are resolved at the end. */
  readonly kept: Omit<KeyChunk, 'batch'> | undefined;
  /** The columns of the evidence, since any record may turn out to be the first of a repeated key. */
  readonly snapshot: Chunk;
}

/** Turns each record's key into an entry. The `findDuplicates` operator compares them. */
export class DuplicateCheck implements Check<BatchKeys> {
  readonly failsLater = true;
  readonly columns: readonly string[];
  readonly resultColumns: readonly ResultColumn[];
  readonly parts: readonly TestSubject[];
  readonly template: EvidenceTemplate;
  /** For a record with the key of one that was accepted before. */
  readonly acceptedTemplate: EvidenceTemplate;
  readonly keyParts: KeyParts;
  private readonly selector: RowSelector;
  private readonly encoder: KeyEncoder;

  constructor(
    shape: DuplicateShape,
    test: Test,
    private readonly plan: TablePlan,
  ) {
    const parts = shape.keys.map(({ expr }) => new TestSubject(expr, plan));
    const inputs = [...new Set(parts.flatMap((part) => part.columns))];
    const key = parts.flatMap(({ phrase }, place) => (place === 0 ? phrase : [' with ', ...phrase]));
    this.parts = parts;
    this.keyParts = parts
      .slice(0, 32)
      .map(({ typed }) => ({ column: typed.kind === 'column' ? typed.name : undefined, isText: isText(typed.type) }));
    this.selector = new RowSelector([test.where, shape.filter], inputs, plan);
    this.encoder = new KeyEncoder(parts, shape.nulls === 'ignored');
    const template = EvidenceTemplate.of(test, inputs, plan);
    const isOfElements = Boolean(levelOfColumns(this.selector.columns, plan.scope));
    if (isOfElements && plan.freesRejectedKeys)
      throw new TestError(
        "--rejected-keys free can't release the keys of elements. Set within: record, or exclude the test.",
      );
    this.template = template.explaining([...key, ` is on more than one ${isOfElements ? 'element' : 'record'}.`]);
    this.acceptedTemplate = template.explaining([...key, ' is on a record that was accepted before.']);
    this.columns = this.selector.columns;
    this.resultColumns = [
      ...shape.keys.map(({ name }, place) => resultColumn({ name, expression: parts[place]! })),
      { name: shape.count.name, type: INTEGER, hidden: !shape.count.stored },
    ];
  }

  /** The keys of records that are not under test. */
  keysOf(records: Records): Int32Array {
    return keysOfRecords(records, this.selector, this.encoder).entries;
  }

  inspect(records: Records, report: Reporter): BatchKeys {
    const { template, plan } = this;
    const selection = this.selector.select(records);
    const { entries, faults } = this.encoder.encode(records, selection.rows);
    report.evaluated(selection.count + selection.faults.length);
    for (const { row, reason } of [...selection.faults, ...faults].sort((a, b) => a.row - b.row)) {
      report.fail(row, () => template.fault(records, row, reason));
      report.result([...this.parts.map((part) => part.text(records, row)), '1']);
    }
    // An index of the keys met so far can count the repeated ones, but not list them.
    const isKept = !plan.eager || (report.wantsResultRows && !plan.isWindow);
    const sorted = isKept ? partitioned(entries, records.temporary) : undefined;
    return {
      entries: plan.eager || plan.isGated || plan.hasKeyClaims ? wordsOf(copyOut(entries)) : undefined,
      kept: sorted && { chunk: report.keep(sorted.bytes), isPartitioned: sorted.isPartitioned },
      snapshot: report.keep(takeSnapshot(template.columns, records, selection.rows, isKept ? this.keyParts : [])),
    };
  }
}
