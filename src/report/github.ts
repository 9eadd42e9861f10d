import { existsSync, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { Sample } from '../data/invalid-row.js';
import { isCompressedName } from '../formats/registry.js';
import type { Suite, Test } from '../rules/suite.js';
import type { Samples, Summary, TestResult } from '../verdict/summary.js';
import { detailLines, verdictLine } from './result-text.js';
import { clipped, counted, printable, withoutCommands } from './terminal-text.js';
import { testsOfResults } from './tests-of-results.js';
import { textSummary } from './text-summary.js';

/** GitHub shows this many errors of a step, and as many warnings. It drops the rest without a word. */
const MOST_ANNOTATIONS = 10;
const LONGEST_MESSAGE = 4096;
const LONGEST_TITLE = 255;
const LEVELS = { error: ['error', 'fail'], warning: ['warn'] };

interface Place {
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

interface Annotation extends Place {
  readonly title: string;
  readonly lines: readonly string[];
}

/**
 * GitHub Actions' workflow commands, which annotate files, and then the text summary for the log.
 * @param rules With only the selected tests.
 * @param directory The repository's root, from which GitHub reads paths whatever a step's working directory.
 */
export function githubSummary(
  summary: Summary,
  samples: Samples,
  rules: Suite,
  directory = process.env.GITHUB_WORKSPACE || '.',
): string {
  const { tests, path } = rules;
  const found = testsOfResults(summary.results, tests).map((test, place) => ({
    result: summary.results[place]!,
    rows: samples[place] ?? [],
    test,
  }));
  // A built-in check is not written anywhere, so it gets the file that has its table's tests.
  const placeInRules = (table: string | null, test: Test | undefined): Place => {
    const location = test?.location ?? tests.find((other) => other.table === table && other.location)?.location;
    const written = location?.file ?? (path !== undefined && isFile(path) ? path : undefined);
    const file = written && pathFrom(directory, written);
    return file === undefined ? {} : { file, line: test?.location?.line };
  };

  let leftOut = 0;
  const commands = Object.entries(LEVELS).flatMap(([level, statuses]) => {
    const own = found.filter(({ result }) => statuses.includes(result.status));
    leftOut += Math.max(0, own.length - MOST_ANNOTATIONS);
    const byTest = own
      .slice(0, MOST_ANNOTATIONS)
      .map(({ result, rows, test }) => annotationsOf(result, rows, placeInRules(result.table, test), directory));
    // Each test gets one before any gets a second.
    return byTest
      .flatMap((annotations) => annotations.map((annotation, turn) => ({ annotation, turn })))
      .sort((a, b) => a.turn - b.turn)
      .slice(0, MOST_ANNOTATIONS)
      .map(({ annotation }) => command(level, annotation));
  });
  if (leftOut > 0) {
    const lines = [
      `GitHub's limit leaves ${counted(leftOut, 'more test')} without an annotation. The log has them all.`,
    ];
    commands.push(command('notice', { title: 'rowgate', lines }));
  }
  return commands.join('') + textSummary(summary, samples, false);
}

function annotationsOf(
  result: TestResult,
  samples: readonly Sample[],
  inRules: Place,
  directory: string,
): Annotation[] {
  const at = (place: Place, rows: readonly Sample[]): Annotation => ({
    ...place,
    title: result.name,
    lines: [verdictLine(result), ...detailLines(result, rows)].filter(Boolean),
  });
  // Beside new failures, those that a baseline knows are not what needs mending.
  const rows = result.status === 'error' ? [] : samples.slice(0, result.new || undefined);
  // GitHub can show only the repository's files, so rules that are in it are a better place than data that is not.
  const places = rows
    .map((row) => placeInData(row, directory))
    .map((place) => (place && !isInRepository(place) && isInRepository(inRules) ? undefined : place));
  const inData = places.flatMap((place, index) => (place ? at(place, [rows[index]!]) : []));
  const others = rows.filter((_, index) => places[index] === undefined);
  return inData.length > 0 && others.length === 0 ? inData : [...inData, at(inRules, others)];
}

/** Undefined unless the row is on a line of a text file: not in a pipe, an archive or a workbook. */
function placeInData({ TABLE_PATH: path, LINE_NUMBER: line, sheet }: Sample, directory: string): Place | undefined {
  if (path === null || line === null || sheet !== undefined || isCompressedName(path)) return undefined;
  if (!isFile(path)) return undefined;
  const file = pathFrom(directory, path);
  return file === undefined ? undefined : { file, line };
}

function isInRepository({ file }: Place): boolean {
  return file !== undefined && !isAbsolute(file);
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** Absolute if outside the directory. Undefined if it has control characters, most of which a command can't escape. */
function pathFrom(directory: string, path: string): string | undefined {
  const within = relative(directory, path);
  const file = (within.startsWith(`..${sep}`) ? resolve(path) : within).replaceAll(sep, '/');
  return printable(file) === file ? file : undefined;
}

function command(level: string, { file, line, title, lines }: Annotation): string {
  const properties = Object.entries({ file, line, title: clipped(withoutCommands(printable(title)), LONGEST_TITLE) })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replaceAll(/[%:,]/g, encodeURIComponent)}`);
  const message = clipped(withoutCommands(lines.join('\n')), LONGEST_MESSAGE);
  return `::${level} ${properties.join(',')}::${message.replaceAll(/[%\r\n]/g, encodeURIComponent)}\n`;
}
