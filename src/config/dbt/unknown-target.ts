import type { Fields } from '../setting.js';
import { type LoadContext, lastSet } from './project.js';

const ANY_PART = /\btarget\s*[.[]/;
const OTHER_THAN_NAME = /\btarget\s*\.\s*(?!name\b|target_name\b)/;

/** Whether a setting asks about a part of `target` that this run has had to make up, so that dbt may decide otherwise. */
export function asksUnknownTarget(layers: readonly Fields[], key: string, { target, files }: LoadContext): boolean {
  const setting = target.profile_name === undefined ? lastSet(layers, key) : undefined;
  if (setting === undefined) return false;
  // What config() sets is already rendered.
  const text = /\.sql$/i.test(setting.place.file) ? configCalls(files.peek(setting.place.file)) : [setting.value];
  return (target.name === 'default' ? ANY_PART : OTHER_THAN_NAME).test(text.join());
}

/** The text of each `config()` call in some SQL. */
export function configCalls(sql: string): string[] {
  return sql.match(/\bconfig\s*\(.*?\)\s*-?(?:\}\}|%\})/gs) ?? [];
}

/** Gives a notice if a test is left out, or only warns, for the sake of a target that the run does not know. */
export function noticeUnknownTarget(
  layers: readonly Fields[],
  key: 'enabled' | 'severity',
  context: LoadContext,
): void {
  if (!asksUnknownTarget(layers, key, context)) return;
  const { name, type } = context.target;
  const effect = key === 'enabled' ? 'tests are left out' : 'tests only warn';
  context.read.problems.notice(
    lastSet(layers, key)!.place,
    `${effect}, since '${key}' asks about the target, which is '${name}' of type ${type} here. Name another with --target, or use --source dbt.`,
  );
}
