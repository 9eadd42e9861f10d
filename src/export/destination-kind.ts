import { existsSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { RowgateError } from '../data/errors.js';
import { isDatabaseUrl } from '../databases/url.js';
import { writerOfPath } from '../formats/registry.js';
import { isStream } from './files/output.js';

/** A directory is a path that ends in `/`, is one already, or has no extension. */
export function destinationKind(destination: string): 'database' | 'stream' | 'directory' | 'file' {
  if (destination === '') throw new RowgateError('The destination is empty. Name a file, a directory or a database.');
  if (isDatabaseUrl(destination)) return 'database';
  if (isStream(destination)) return 'stream';
  if (/[/\\]$/.test(destination)) return 'directory';
  if (writerOfPath(destination)) return 'file';
  const directory = existsSync(destination) ? statSync(destination).isDirectory() : extname(destination) === '';
  return directory ? 'directory' : 'file';
}
