import { type OperatorFunction, pipe } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { BatchPlace } from '../engine/checks/check.js';
import type { BatchMessage, Message } from '../engine/messages.js';
import type { Wait } from '../engine/pull.js';
import { waitFor } from '../engine/pull.js';
import type { TableState } from '../engine/state/table-state.js';
import type { TypedRecords } from '../engine/typed/typed-check.js';
import type { Input } from '../formats/input.js';
import { recordTextOf } from '../formats/record-text.js';
import { BatchSpool } from './batch-spool.js';
import type { GateMessage } from './decide-records.js';
import { decideRecords } from './decide-records.js';
import type { GateOutputs } from './gate-outputs.js';
import type { LateFailures } from './parent-tracker.js';
import type { TableOutputs } from './table-outputs.js';
import type { Verdicts } from './verdicts.js';
import { addFailure, refuseBrokenTests } from './verdicts.js';

/** Writes each record of the gated tables to `--valid` or to `--invalid`. */
export function splitRecords(outputs: GateOutputs, pace: () => Wait): OperatorFunction<Message, GateMessage> {
  const tables = new Map<string, TableOutputs>();
  const outputsOf = ({ plan, tests }: TableState): TableOutputs => {
    const { name } = plan.table;
    if (!tables.has(name))
      tables.set(
        name,
        outputs.addTable(
          plan,
          tests.flatMap((state) => state?.test ?? []),
        ),
      );
    return tables.get(name)!;
  };
  const spool = new BatchSpool(outputs.scratch);
  /** The writes that must wait for the end of the input, in order. */
  const postponed: ((late: LateFailures) => Promise<void>)[] = [];
  let spooledRecords = 0;
  let hasDecoder = false;

  let latest: TableOutputs | undefined;
  // Every table's files stay open until the end, so those that have had their turn must hold no rows.
  const beginPart = async (tableOutputs: TableOutputs, input: Input): Promise<void> => {
    if (latest !== tableOutputs) await latest?.valid?.flush();
    latest = tableOutputs;
    await tableOutputs.begin(input);
  };

  const begin = (tableOutputs: TableOutputs, input: Input, isPostponed: boolean): Wait => {
    hasDecoder = 'decoder' in input.content;
    if (!isPostponed) return beginPart(tableOutputs, input);
    tableOutputs.refuseAlterations(input);
    postponed.push(() => beginPart(tableOutputs, input));
    return undefined;
  };

  const write = (message: BatchMessage, { failures, errors }: Verdicts, isPostponed: boolean): Wait => {
    refuseBrokenTests(errors);
    const { table, batch, result, place } = message;
    const input = table.plan.keepsInput
      ? (result.text ?? (hasDecoder ? recordTextOf(batch!) : undefined) ?? batch)
      : undefined;
    const records = { length: result.length, input, typed: typedRecordsOf(message) };
    if (!isPostponed) return outputsOf(table).write(records, failures, place.firstLine);
    postponeWrite(outputsOf(table), spool.add(records, failures), place);
    return undefined;
  };

  // Apart from `write`, since a closure keeps every variable in its scope alive, and so would keep the batch.
  const postponeWrite = (tableOutputs: TableOutputs, index: number, { length, firstLine }: BatchPlace): void => {
    const first = spooledRecords;
    spooledRecords += length;
    postponed.push((late) => {
      const { records, failures } = spool.read(index);
      for (let row = 0; row < length; row++) {
        const found = late.get(first + row);
        if (found) for (const failure of found) addFailure(failures, row, failure);
      }
      return tableOutputs.write(records, failures, firstLine);
    });
  };

  const finish = async (late: LateFailures): Promise<void> => {
    for (const work of postponed.splice(0)) {
      await work(late).finally(() => spool.endLoan());
      await pace();
    }
  };

  return pipe(
    decideRecords({ explains: outputs.showsReasons }),
    waitFor((message) => {
      const isPostponed = message.circular.length > 0;
      if (message.kind === 'run-start') outputs.noteCircular(message.circular);
      if (message.kind === 'part' && message.input && message.table.plan.isGated)
        return begin(outputsOf(message.table), message.input, isPostponed);
      if (message.kind === 'batch' && message.verdicts) return write(message, message.verdicts, isPostponed);
      if (message.kind !== 'summary') return undefined;
      outputs.noteHeldWithParent(message.heldWithParent!);
      return finish(message.late!);
    }),
  );
}

function typedRecordsOf({ table, result, place }: BatchMessage): TypedRecords | undefined {
  const problem = table.typed?.problem;
  if (problem !== undefined)
    throw new RowgateError(`Can't write the typed records of ${place.path}: ${problem}`, {
      code: 'DESTINATION_FAILED',
      file: place.path,
    });
  return table.typed?.partialIn<TypedRecords>(result);
}
