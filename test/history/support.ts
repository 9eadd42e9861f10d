import { readdirSync } from 'node:fs';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';

export const MONITORED = 'models: [{ name: t, meta: { rowgate: { monitors: true } } }]';

export const dayOf = (night) => new Date(Date.UTC(2025, 0, 6 + night)).toISOString().slice(0, 10);

/** A header, and a line for each number below `count`. */
export const csv = (header, count, line) =>
  [header, ...Array.from({ length: count }, (_, at) => line(at)), ''].join('\n');

/** A folder whose table `t` is loaded night after night, with a history in `history`. */
export function nightly(rules = MONITORED) {
  const folder = scratch({ 'rules.yml': rules });
  const options = { rules: folder.path('rules.yml'), history: folder.path('history'), timezone: 'UTC', threads: 1 };
  const records = () =>
    readdirSync(options.history)
      .filter((name) => name.endsWith('.json'))
      .sort()
      .map((name) => JSON.parse(folder.read(`history/${name}`)));
  /** `results` is by name, and `alarms` has the message of each test that neither passed nor was skipped. */
  const load = async (night, text, more = {}, file = 't.csv') => {
    folder.write(file, text);
    const { summary } = await runTests({ ...options, inputs: [folder.path(file)], asOf: dayOf(night), ...more });
    const raised = summary.results.filter(({ status }) => status !== 'pass' && status !== 'skipped');
    return {
      summary,
      results: Object.fromEntries(summary.results.map((result) => [result.name, result])),
      alarms: Object.fromEntries(raised.map(({ name, message }) => [name, message.replace(/^Got .*? != 0 /, '')])),
    };
  };
  const learn = async (nights, textOf, more = {}) => {
    for (let night = 0; night < nights; night++) await load(night, textOf(night), more);
  };
  return { ...folder, options, records, load, learn };
}
