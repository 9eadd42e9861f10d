import { BatchLog } from '../../engine/spill/batch-log.js';
import { Scratch } from '../../engine/spill/scratch.js';
import type { Clock } from '../../expression/tree.js';
import { bareTable } from '../../rules/suite.js';
import { newIdentity, settingsOf } from '../../run/defaults.js';
import { TableInputs } from '../../run/inputs/table-inputs.js';
import type { RunOptions } from '../../run/options.js';
import { pace } from '../../run/pace.js';
import { findClosedLists } from './closed-lists.js';
import { draftColumn } from './draft.js';
import { countCopies, findKey, nearKeyNote } from './find-key.js';
import { nameTables } from './name-tables.js';
import { type DraftedTable, findRelationships } from './relationships.js';
import { rulesText } from './rules-text.js';
import { TableStats } from './table-stats.js';
import { findTextForms } from './text-shapes.js';
import { TypedTable } from './typed-table.js';

/** Reads all of the inputs, and gives the YAML of rules that they pass. */
export async function starterRules(options: RunOptions): Promise<string> {
  const named = await nameTables(options.inputs ?? [], options.stdin !== undefined);
  const identity = newIdentity({ name: 'init', tables: [], tests: [], notices: [] });
  const { clock, allowance } = settingsOf({ ...options, threads: 1 }, identity);
  const scratch = new Scratch(allowance);
  try {
    // One log for all the tables, since each log keeps buffers and a file of its own.
    const log = new BatchLog(scratch);
    const tables: DraftedTable[] = [];
    for (const [name, paths] of named) tables.push(await draftTable(name, paths, options, clock, scratch, log));
    const parents = await findRelationships(tables);
    return rulesText(tables.map(({ draft }) => ({ ...draft, parents })));
  } finally {
    scratch.release();
  }
}

async function draftTable(
  name: string,
  paths: readonly string[],
  options: RunOptions,
  clock: Clock,
  scratch: Scratch,
  log: BatchLog,
): Promise<DraftedTable> {
  const table = { ...bareTable(name), reading: options.reading ?? {} };
  const inputs = new TableInputs(table, paths, options, clock.timezone);
  const firstBatch = log.length;
  const stats = new TableStats(table, clock);
  const wait = pace([], options.signal);
  try {
    for await (const input of inputs.parts()) {
      const before = stats.records;
      for await (const captured of stats.read(input)) {
        log.append(captured);
        scratch.rebalance();
        options.onProgress?.({ table: name, records: stats.records, share: input.progress(stats.records - before) });
        await wait();
      }
    }
    const columns = stats.columns().map((column) => draftColumn(column, stats));
    const batches = { length: log.length - firstBatch, read: (index: number) => log.read(firstBatch + index) };
    const typed = new TypedTable(columns, stats.wellFormed, { table, clock, batches, scratch, pace: wait });
    const key = await findKey(typed);
    const copies = key.length === 0 ? await countCopies(typed) : undefined;
    const { records, malformed, notes } = stats;
    const nearKey = await nearKeyNote(typed, key);
    if (nearKey) notes.add(nearKey);
    const lists = await findClosedLists(typed, stats.columns());
    const unlisted = columns.filter((column) => column.sql === 'text' && !lists.has(column));
    const forms = await findTextForms(typed, unlisted);
    const { reading } = table;
    return { typed, draft: { name, paths, reading, records, malformed, notes, columns, key, copies, lists, forms } };
  } finally {
    await inputs.close();
  }
}
