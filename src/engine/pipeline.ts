import { type OperatorFunction, pipe } from 'rxjs';
import type { Message, SourceMessage } from './messages.js';
import { aggregate } from './operators/aggregates.js';
import { count } from './operators/count.js';
import { findDuplicates } from './operators/duplicates.js';
import { evaluateRows } from './operators/evaluate-rows.js';
import { resolveLookups } from './operators/lookups.js';
import { monitor } from './operators/monitors.js';
import { runQueries } from './operators/queries.js';
import type { Windows } from './operators/windows.js';
import { cutIntoWindows } from './operators/windows.js';
import type { Acknowledged } from './pull.js';
import type { WorkerPool } from './threads/worker-pool.js';

/**
 * The one pipeline. The command, windows, the gate and the library differ only in the source before it and the sinks
 * after it. The last sink must `acknowledge` each message.
 * @param pool Without one, all the work is done on this thread, and synchronously wherever the rules allow.
 */
export function pipeline(windows: Windows, pool?: WorkerPool): OperatorFunction<SourceMessage & Acknowledged, Message> {
  return pipe(
    cutIntoWindows(windows),
    evaluateRows(pool),
    findDuplicates(windows.horizon, pool),
    resolveLookups(),
    aggregate(),
    runQueries(),
    monitor(),
    count(),
  );
}
