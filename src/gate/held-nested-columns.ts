import type { Batch } from '../data/batch.js';
import { type Nesting, TEXT } from '../data/data-type.js';
import type { NestedType } from '../data/packed-column.js';
import type { TextRow } from '../data/value.js';
import { isStream } from '../export/files/output.js';
import { areStoredAlike, canStore, storedTypeOf } from '../formats/columnar/typed-columns.js';
import type { Input } from '../formats/input.js';
import { writerOfPath } from '../formats/registry.js';

/**
 * Finds the columns that a file of held-back records keeps nested: those that every part nests alike. That is known only
 * at the end, so a stream has them as text. A place is a column's position in that file.
 */
export class HeldNestedColumns {
  private readonly form: 'json' | 'stored' | undefined;
  /** By place. Undefined once some part has shown that it must be text. */
  private readonly nestings = new Map<number, Nesting | undefined>();
  private hasHeaders = true;

  constructor(path: string) {
    const writer = isStream(path) ? undefined : writerOfPath(path);
    this.form = writer?.isJson ? 'json' : writer?.loadTableEncoder && 'stored';
  }

  begin({ columns, storages }: Input, places: readonly number[]): void {
    this.hasHeaders &&= columns !== undefined;
    for (const [at, place] of places.entries()) {
      const storage = storages?.[at];
      const own = typeof storage === 'object' && canStore(TEXT, storage) ? storage : undefined;
      const first = this.nestings.has(place) ? this.nestings.get(place) : own;
      this.nestings.set(place, own && (this.form === 'json' || areStoredAlike(first, own)) ? first : undefined);
    }
  }

  /** By place: the cells of these rows that stand in for their text, if the column stays nested. */
  storedCells(batch: Batch, rows: readonly number[], places: readonly number[]): Map<number, TextRow> {
    const names = this.form === 'stored' ? batch.columnNames() : [];
    return new Map(
      names.flatMap((name, at) =>
        this.typeAt(places[at]!) ? [[places[at]!, rows.map((row) => batch.stored!(name, row))]] : [],
      ),
    );
  }

  typeAt(place: number): NestedType | undefined {
    const nesting = this.form && this.hasHeaders ? this.nestings.get(place) : undefined;
    return nesting && (storedTypeOf(TEXT, nesting, () => []) as NestedType);
  }
}
