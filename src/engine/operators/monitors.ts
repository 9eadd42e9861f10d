import { defer, type MonoTypeOperatorFunction } from 'rxjs';
import { groupBy } from '../../data/groups.js';
import type { TableProfile } from '../../data/profile.js';
import { ALARM_COLUMNS, alarmRow, alarmsText, isMonitor, type Judgement } from '../../rules/monitors.js';
import { keyId } from '../evidence/failure-id.js';
import type { Message, RunMessage } from '../messages.js';
import type { BatchProfile } from '../profile/profile-check.js';
import type { TableSketch } from '../profile/table-sketch.js';
import { expand } from '../pull.js';
import type { Run } from '../state/run.js';
import { hasColumn } from '../state/table-plan.js';
import type { TableState } from '../state/table-state.js';
import type { TestState } from '../state/test-state.js';

/** In a run that keeps a history, it adds up each table's profile, and at the end has the table's monitors judge that. */
export function monitor(): MonoTypeOperatorFunction<Message> {
  return (source) =>
    defer(() => {
      const sketches = new Map<TableState, TableSketch>();
      const profiles = new Map<TableState, TableProfile>();
      const sketchOf = (table: TableState, { settings, scratch }: Run): TableSketch => {
        if (!sketches.has(table))
          sketches.set(table, new settings.builders.profile!.TableSketch(table.plan, scratch.createArena()));
        return sketches.get(table)!;
      };

      // Sketches are far larger than their profile, so a project's are not all held at once.
      const finish = (table: TableState, run: Run): void => {
        const headers = table.parts.map(({ header }) => header);
        const profile = sketchOf(table, run).finish(
          table.records,
          headers.map(({ name }) => name),
          (name) => headers.some((header) => header.columns && hasColumn(header, name)),
        );
        profiles.set(table, profile);
        sketches.delete(table);
      };

      function* observe(message: Message): Generator<RunMessage> {
        const { run } = message;
        const { observe: judge, identity } = run.settings;
        const byTable = groupBy(run.given, ({ test, running }) => (running && isMonitor(test) ? [test.table] : []));
        for (const table of run.tables.filter(({ profile }) => profile)) {
          const states = byTable.get(table.plan.table.name) ?? [];
          const { problem } = table.profile!;
          if (problem !== undefined) {
            run.notices.add(`The history lacks ${table.plan.table.name}, which could not be profiled. ${problem}`);
            for (const state of states) state.stop('error', problem);
            continue;
          }
          const monitors = states.map(({ test }) => test).filter(isMonitor);
          const observation = judge!(profiles.get(table)!, monitors, {
            startedAt: identity.startedAt,
            hasHeader: table.parts.every(({ header }) => header.columns),
          });
          run.observations.push(observation);
          for (const given of states) {
            const judged = observation.judged.get(given.test)!;
            const own =
              judged[0]?.test === given.test
                ? [given]
                : run.replaceTest(
                    given,
                    judged.map(({ test }) => test),
                  );
            for (const [at, state] of own.entries()) {
              yield* report(state, judged[at]!, table, run);
              // No one upstream knows of this test.
              if (state !== given) yield { kind: 'test-end', run, test: state };
            }
          }
        }
        profiles.clear();
        yield message;
      }

      return source.pipe(
        expand((message) => {
          if (message.kind === 'batch') {
            const partial = message.table.profile?.partialIn<BatchProfile>(message.result);
            if (partial) sketchOf(message.table, message.run).add(partial);
          }
          if (message.kind === 'table-end' && message.table.profile) finish(message.table, message.run);
          return message.kind === 'input-end' && message.run.settings.observe ? observe(message) : undefined;
        }),
      );
    });
}

function* report(test: TestState, judgement: Judgement, table: TableState, run: Run): Generator<RunMessage> {
  if ('skipped' in judgement) return test.stop('skipped', judgement.skipped);
  const { alarms } = judgement;
  try {
    run.openResults(test, { resultColumns: ALARM_COLUMNS }, table.plan);
  } catch (error) {
    return test.stopOn(error);
  }
  test.wholeTable = true;
  test.evaluated = table.records;
  test.remark = alarmsText(alarms);
  const aboutTable = alarms.map(({ measure, column, value, explanation }) => ({
    ...{ recordId: null, attribute: column, value, explanation, attributes: null },
    identity: keyId([[measure, column]]),
  }));
  yield { kind: 'found', run, found: [{ test, aboutTable, resultRows: alarms.map(alarmRow) }] };
}
