import { Decimal } from '../../../data/decimal.js';
import { formatValue } from '../../../data/format-value.js';
import { wordsOf } from '../../../wasm/arena.js';
import { recordIdOfValues, recordIdTemplate } from '../../evidence/record-id.js';
import { fillTemplate, type Template } from '../../evidence/template.js';
import { endOfPart, valueOfPart } from '../../keys/key-decoder.js';
import { keyStart } from '../../keys/key-entry.js';
import type { TablePlan } from '../../plan.js';
import type { Records } from '../../records/records.js';
import type { RowExpression } from '../row-expression.js';
import { fixedScale, ownScales } from './decimal-scales.js';
import { entryOf, exactPartOf, FIRST, forEachGroup, type Grouping, type GroupName, type Groups } from './groups.js';

/** Names a group that fails. The name is read back from its key, so the many groups that pass never get one. */
export class GroupLabels {
  /** The doubles that follow `FIRST`: the scale of each key in `scaled`. */
  readonly width: number;
  private readonly scaled: readonly RowExpression[];
  /** For each column of the primary key, the key that it is. Empty unless the keys cover it. */
  private readonly idKeys: readonly number[];
  private readonly recordId: Template;

  constructor(
    private readonly keys: readonly RowExpression[],
    private readonly plan: TablePlan,
  ) {
    this.scaled = keys.filter(({ typed }) => typed.type.kind === 'decimal' && fixedScale(typed) === undefined);
    this.width = this.scaled.length;
    const places = plan.table.primaryKey.map((name) =>
      keys.findIndex(({ typed }) => typed.kind === 'column' && typed.name === name),
    );
    const isCovered = !places.includes(-1);
    this.idKeys = isCovered ? places : [];
    this.recordId = isCovered ? recordIdTemplate(plan) : [];
  }

  /** Keeps what the keys of a batch's groups don't tell about their names. */
  keep(records: Records, grouping: Grouping): void {
    const { cells, words, width } = grouping;
    for (const [place, key] of this.scaled.entries()) {
      const scaleOf = ownScales(key, records);
      forEachGroup(words, width, (group) => {
        cells[group + FIRST + 1 + place] = scaleOf(cells[group + FIRST]!);
      });
    }
    if (!this.needsWholeNames(records)) return;
    forEachGroup(words, width, (group) => {
      const row = cells[group + FIRST]!;
      exactPartOf(grouping, group).name = {
        labels: this.keys.map((key) => key.text(records, row)),
        recordId: fillTemplate(this.recordId, records, row),
      };
    });
  }

  nameOf({ cells, exact }: Groups, group: number, width: number): GroupName {
    const kept = exact.get(group)?.name;
    if (kept) return kept;
    const words = wordsOf(cells);
    let at = keyStart(words, entryOf(group, width));
    const values = this.keys.map((key) => {
      const { typed } = key;
      const value = valueOfPart(words, at, typed.type);
      at = endOfPart(words, at, typed.type);
      if (!(value instanceof Decimal)) return value;
      return value.withScale(fixedScale(typed) ?? cells[group + FIRST + 1 + this.scaled.indexOf(key)]!);
    });
    const idValues = this.idKeys.map((place) => values[place]!);
    return {
      labels: values.map((value) => formatValue(value, this.plan.scope.clock.timezone)),
      recordId: recordIdOfValues(idValues, this.plan),
    };
  }

  /** A month and 30 days are one key. So are 1 and "1" in JSON, which a composite RECORD_ID tells apart. */
  private needsWholeNames(records: Records): boolean {
    const mayBeLiteral = (name: string): boolean => {
      const { layout, source } = records.column(name);
      return layout.type.kind === 'untyped' && source.isJsonLiteral !== undefined;
    };
    return (
      this.keys.some(({ typed }) => typed.type.kind === 'interval') ||
      (this.idKeys.length > 1 && this.plan.table.primaryKey.some(mayBeLiteral))
    );
  }
}
