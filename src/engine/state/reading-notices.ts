import type { Batch, Suspicion } from '../../data/batch.js';
import { describeLine, type SheetPlace } from '../../data/sheet.js';
import type { Sighting } from '../batch-result.js';
import type { BatchPlace } from '../checks/check.js';
import type { DateOrder } from '../checks/date-orders.js';

const ADVICE: Record<Suspicion['kind'], string> = {
  'swallowed-records':
    'a quoted field runs over lines that look like whole records, and those were not tested as records. ' +
    "If the quotes are stray, correct them, or set --quote '' for a file that never quotes.",
  'repeated-header':
    'this repeats the header, and was tested as a record. Remove it, or give the joined files as parts of one table.',
  'unlike-folder':
    "a column differs from the partition folder of its name. The file's value was tested, but a reader of the lake " +
    "may take the folder's. Move the record to its own partition.",
  'single-quotes':
    'a value is in single quotes, which were read as part of it. If the file quotes that way, set --quote "\'".',
};

/** Collects the first signs that a table was misread. It takes each batch's in input order. */
export class ReadingNotices {
  /** For each part, where each sign first showed. */
  private readonly parts = new Map<string, Partial<Record<string, string>>>();
  /** For each column, where each order first showed in any part. */
  private readonly dates = new Map<string, Partial<Record<DateOrder, string>>>();
  /** The same for a stream's earlier windows. */
  private earlierDates: ReadingNotices['dates'] = new Map();

  /** For the next window of a stream, whose dates may be in the other order than an earlier window's. */
  continueFrom(last: ReadingNotices): void {
    this.earlierDates = last.earlierDates;
    for (const [column, places] of last.dates)
      this.earlierDates.set(column, { ...places, ...this.earlierDates.get(column) });
  }

  /** For a batch that no check reads. */
  addSuspicions(batch: Batch, place: Pick<BatchPlace, 'path' | 'firstLine' | 'firstRecord'>): void {
    const suspicions = batch.suspicions?.(0, batch.length) ?? [];
    this.add(
      suspicions.map((each) => ({ ...each, line: batch.line?.(each.row) ?? null })),
      place,
    );
  }

  add(
    sightings: readonly Sighting[],
    {
      path,
      firstLine,
      firstRecord,
      sheet,
    }: Pick<BatchPlace, 'path' | 'firstLine' | 'firstRecord'> & { sheet?: SheetPlace | undefined },
  ): void {
    for (const sighting of sightings) {
      const { row, line } = sighting;
      const place = `${path}, ${line === null ? `record ${firstRecord + row}` : describeLine(firstLine + line, sheet)}`;
      if ('column' in sighting)
        this.dates.set(sighting.column, { [sighting.kind]: place, ...this.dates.get(sighting.column) });
      else this.parts.set(path, { [sighting.kind]: place, ...this.parts.get(path) });
    }
  }

  /** In an order that does not depend on the blocks. No notice quotes a value, which may be masked. */
  list(): string[] {
    const signs = [...this.parts.values()].flatMap((places) =>
      Object.entries(ADVICE).flatMap(([kind, advice]) => (places[kind] ? [`${places[kind]}: ${advice}`] : [])),
    );
    const mixed = [...this.dates].flatMap(([column, places]) => {
      const { 'day-first': day, 'month-first': month } = { ...this.earlierDates.get(column), ...places };
      return day && month
        ? `Column '${column}' has both a day-first date (${day}) and a month-first one (${month}), and each was read ` +
            'in the order that fits. Set --date-format, so that dates in the other order fail.'
        : [];
    });
    return [...signs, ...mixed.sort()];
  }
}
