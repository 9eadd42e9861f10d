import { UNTYPED } from '../../data/data-type.js';
import type { FedRows } from '../checks/feed-check.js';
import type { TablePlan } from '../plan.js';
import type { QueryEngine } from '../query/query-engine.js';
import { parseOptionsOf } from '../records/table-layout.js';

/** Carries one table's records to the query engine, a batch at a time. */
export class QueryFeed {
  private readonly names: string[];

  constructor(
    private readonly engine: QueryEngine,
    private readonly plan: TablePlan,
  ) {
    this.names = plan.scope.columns.map(({ name }) => name);
    engine.createTable(plan.table.name, plan.scope.columns, parseOptionsOf(plan));
  }

  append({ names, rows, numbers }: FedRows): Promise<void> {
    const { table, scope } = this.plan;
    if (!scope.open) return this.engine.append(table.name, rows, numbers);
    const known = new Set(this.names);
    const added = names.filter((name) => !known.has(name));
    this.names.push(...added);
    this.engine.addColumns(
      table.name,
      added.map((name) => ({ name, type: UNTYPED })),
    );
    const placeOf = new Map(names.map((name, place) => [name, place]));
    const places = this.names.map((name) => placeOf.get(name) ?? -1);
    return this.engine.append(
      table.name,
      rows.map((row) => places.map((place) => row[place] ?? null)),
      numbers.map((row) => places.map((place) => row[place] ?? false)),
    );
  }
}
