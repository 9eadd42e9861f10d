import { readFile } from 'node:fs/promises';
import { messageOf, RowgateError } from '../data/errors.js';

export const VIEW_EXTENSION = '.view.json';
const FORMAT = 'rowgate-view';
const VERSION = 1;

export function viewText(definition: unknown): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, definition }, null, 2)}\n`;
}

/** The definition that `Store.view` was given. */
export async function readView(path: string): Promise<unknown> {
  let view: { format?: unknown; version?: unknown; definition?: unknown } | null;
  try {
    view = JSON.parse(await readFile(path, 'utf8'));
  } catch (error) {
    throw new RowgateError(`Can't read the view ${path}: ${messageOf(error)}. Run its test again to store it anew.`);
  }
  if (view?.format !== FORMAT) throw new RowgateError(`${path} is not a view that rowgate stored.`);
  if (view.version === VERSION) return view.definition;
  throw new RowgateError(
    `${path} is a view of version ${view.version}, and this rowgate reads version ${VERSION}. Upgrade rowgate, or run the test again.`,
  );
}
