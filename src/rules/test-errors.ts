import { describeFileLine, located, shownPath } from './file-line.js';
import type { Test } from './suite.js';

/** A test's error with the test's own place, unless the error already has a line in that file. */
export function locatedAtTest({ location }: Test, message: string): string {
  return location === undefined || message.includes(`${shownPath(location.file)}:`)
    ? message
    : located(location, message);
}

/** A database's complaint about a custom test's SQL, with the macro that wrote it. */
export function withMacroOf({ shape }: Test, complaint: string): string {
  const template = shape.kind === 'query' ? shape.template : undefined;
  if (template === undefined || typeof template.body === 'string') return complaint;
  const { package: owner, name } = template.body.macro;
  const place = template.project.packages.get(owner)?.macros.get(name)?.place;
  return place
    ? `${complaint} (in the SQL of ${name.replace(/^test_/, '')}, at ${describeFileLine(place)})`
    : complaint;
}
