import picocolors from 'picocolors';
import type { ColumnProfile } from '../data/profile.js';
import { percentText } from '../history/monitors/departure.js';
import type { RecordedResult, RunRecord, TableRecord } from '../history/run-record.js';
import { utcText } from './html/report.js';
import { clipped, counted, grouped, printable, withoutCommands } from './terminal-text.js';
import { INDENT, statusLabel } from './text-summary.js';

const MOST_NAMED = 3;
const LONGEST_VALUE = 24;

/** A line for each run, with what did not pass, and then the latest profile of each table. */
export function historyText(runs: readonly RunRecord[], color: boolean): string {
  const colors = picocolors.createColors(color);
  const isMixed = runs.some((run) => run.configuration_id !== runs[0]!.configuration_id);
  const latest = new Map<string, string[]>();
  const lines = runs.flatMap(({ configuration_id: rules, as_of: asOf, status, tables, results }) => {
    const [time, owner] = [utcText(new Date(asOf)), isMixed ? `${rules}: ` : ''];
    for (const table of tables)
      latest.set(owner + table.name, [`${owner}${table.name} at ${time}`, ...profileLines(table)]);
    const sizes = tables.slice(0, MOST_NAMED).map(({ name, records }) => `${name} ${counted(records, 'record')}`);
    if (tables.length > MOST_NAMED) sizes.push(counted(tables.length - MOST_NAMED, 'more table'));
    const accepted = new Set(tables.flatMap((table) => table.accepted));
    const notPassed = results.filter((result) => result.status !== 'pass' && result.status !== 'skipped');
    const [alarms, others] = [notPassed.filter(({ message }) => message), notPassed.filter(({ message }) => !message)];
    const notable = [...alarms, ...others.slice(0, MOST_NAMED)];
    const more = others.length > MOST_NAMED ? [`${INDENT}and ${counted(others.length - MOST_NAMED, 'more test')}`] : [];
    return [
      statusLabel(status, colors) + printable(`${time}  ${owner}${sizes.join(', ')}`),
      ...notable
        .flatMap((result) => resultLines(result, accepted.has(result.name)))
        .map((line) => INDENT + printable(line)),
      ...more,
    ];
  });
  const profiles = [...latest.values()].map((profile) => profile.map(printable).join('\n'));
  return withoutCommands(`${[lines.join('\n'), ...profiles].join('\n\n')}\n`);
}

export function acceptedText(results: readonly RecordedResult[]): string {
  const lines = results.flatMap((result) => resultLines(result, true));
  return withoutCommands(
    `${(lines.length > 0 ? lines : ['There is no alarm to accept.']).map(printable).join('\n')}\n`,
  );
}

function resultLines({ name, status, failures, message }: RecordedResult, isAccepted: boolean): string[] {
  const label = `${name}${isAccepted ? ' (accepted)' : ''}`;
  if (message !== undefined) return message.split('\n').map((line) => `${label}: ${line}`);
  return [`${label}: ${status}${failures === null ? '' : `, ${counted(failures, 'failure')}`}`];
}

function profileLines({ columns, records }: TableRecord): string[] {
  const rows = [
    ['column', 'type', 'NULL', 'distinct', 'values'],
    ...columns.map((column) => [
      printable(column.name),
      column.type ?? '',
      records === 0 ? '' : percentText(column.nulls / records),
      grouped(column.distinct),
      valuesOf(column, records - column.nulls),
    ]),
  ];
  const widths = rows[0]!.map((_, place) => rows.reduce((most, row) => Math.max(most, row[place]!.length), 0));
  return rows.map((row) => `  ${row.map((cell, place) => cell.padEnd(widths[place]!)).join('  ')}`.trimEnd());
}

function valuesOf({ frequent, numbers, earliest, latest }: ColumnProfile, values: number): string {
  if (frequent === undefined) return '(masked)';
  if (earliest !== undefined) return `${earliest} to ${latest}`;
  const common = frequent
    .slice(0, MOST_NAMED)
    .map(({ value, count }) => `'${clipped(value, LONGEST_VALUE)}' ${percentText(count / values)}`);
  if (numbers === undefined) return common.join(', ');
  const { min, p25, p50, p75, max } = numbers.quantiles;
  return `${min} to ${max}, quartiles ${p25}, ${p50}, ${p75}`;
}
