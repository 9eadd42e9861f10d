import { InvalidArgumentError } from 'commander';
import { isDatabaseUrl, withoutSecrets } from '../database/url.js';

const UNITS = ['', 'k', 'm', 'g', 't'];

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (Number(text) > Number.MAX_SAFE_INTEGER)
      throw new InvalidArgumentError('That is too large. Give a smaller number.');
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, at least ${least}.`);
  };
}

/** `512MB`, `64k` or `2GiB`, each in powers of 1024. */
export function byteSize(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?$/.exec(text.toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** UNITS.indexOf(unit));
  if (bytes >= 1) return bytes;
  throw new InvalidArgumentError('Give a size, such as 512MB.');
}

export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text];
}

/** A shell makes a tab hard to type. */
export function character(text: string): string {
  return text === '\\t' || text === 'tab' ? '\t' : text;
}

/** Commander quotes the argument that it refuses, such as a misspelt `--exprot=URL`. */
export function outputError(message: string, write: (text: string) => void): void {
  const urls = process.argv.map((argument) => argument.replace(/^--[\w-]+=/, '')).filter(isDatabaseUrl);
  write(urls.reduce((text, url) => text.replaceAll(url, () => withoutSecrets(url)), message));
}
