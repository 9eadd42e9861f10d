import picocolors from 'picocolors';
import type { BadValue, Explanation, Overlap } from '../causes/cause.js';
import { percent, runPhrase, traitPhrase, valueText, withoutCause } from '../causes/wording.js';
import { groupBy } from '../data/groups.js';
import type { TestResult } from '../verdict/summary.js';
import { counted, grouped, printable, withoutCommands } from './terminal-text.js';
import { INDENT, statusLabel } from './text-summary.js';

export interface ExplainedResult extends Explanation {
  readonly result: TestResult;
  readonly values: readonly BadValue[];
}

export function explanationsJson(explained: readonly ExplainedResult[], notices: readonly string[]): string {
  const results = explained.map(
    ({ result: { name, table, status, failed_records, message }, causes, files, runs, values }) => ({
      ...{ name, table, status, failed_records, message },
      ...{ causes, files, runs, values },
    }),
  );
  return `${JSON.stringify({ version: 1, results, notices }, null, 2)}\n`;
}

export function explanationsText(
  explained: readonly ExplainedResult[],
  notices: readonly string[],
  color: boolean,
): string {
  const colors = picocolors.createColors(color);
  const sections = explained.map((each) => {
    const { failing: failed, result } = each;
    const { status, name } = result;
    const heading = `${statusLabel(status, colors)}${printable(name)}${failed ? `  ${counted(failed, 'failing record')}` : ''}`;
    return [heading, ...sentences(each).map((sentence) => INDENT + printable(sentence))].join('\n');
  });
  if (sections.length === 0) sections.push('No test has a failure to explain.');
  const notes = notices.map((notice) => `${colors.cyan('note')}   ${printable(notice)}`).join('\n');
  return withoutCommands(`${[...sections, notes].filter(Boolean).join('\n\n')}\n`);
}

function sentences({ result, failing, causes, files, runs, values }: ExplainedResult): string[] {
  if (result.status === 'error') return result.message?.split('\n') ?? [];
  const some = (records: number): string => `${grouped(records)} of ${grouped(failing)}`;
  const all = ({ base_share }: Overlap): string => `${percent(base_share)} of all records`;
  const found = [
    ...causes.map((cause) => `${some(cause.records)} have ${traitPhrase(cause)}; ${all(cause)} do`),
    ...files.map((file) => `${some(file.records)} are in ${file.path}; ${all(file)} are`),
    ...runs.map((run) => `${some(run.records)} are adjacent: ${runPhrase(run)}`),
  ];
  const frequent = [...groupBy(values, ({ column }) => [column])].map(([column, own]) => {
    const counts = own.map(({ value, count }) => `${valueText(value)} (${grouped(count)})`);
    return `Most frequent bad values of ${column}: ${counts.join(', ')}`;
  });
  return [...(found.length > 0 ? found : [withoutCause(result)]), ...frequent];
}
