import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { TextReader } from '../read-text.js';

/** Tells whether a project's .dbtignore hides a file. */
export async function ignoredFiles(root: string, files: TextReader): Promise<(file: string) => boolean> {
  const list = join(root, '.dbtignore');
  if (!existsSync(list)) return () => false;
  const { default: ignore } = await import('ignore');
  // The last line that matches decides. So, unlike in git, a `!` brings back a file from an ignored folder.
  const lines = files
    .peek(list)
    .split(/\r?\n/)
    .map((line) => ({
      keeps: line.startsWith('!'),
      pattern: ignore({ ignorecase: false, allowRelativePaths: true }).add(line.replace(/^!/, '')),
    }));
  return (file) => {
    const path = relative(root, file).replaceAll(sep, '/');
    return lines.findLast(({ pattern }) => pattern.ignores(path))?.keeps === false;
  };
}
