import { basename, extname } from 'node:path';
import { arrow } from './arrow/format.js';
import { csv, tsv } from './csv/format.js';
import type { Format, Writer } from './format.js';
import type { Decoder, DecoderSpec } from './input.js';
import { json, jsonLines } from './json/format.js';
import { parquet } from './parquet/format.js';
import { partitionDecoder } from './partition-columns.js';
import { xlsx } from './xlsx/format.js';

/** To add a format, describe it in its own folder and list it here. */
export const FORMATS = [csv, tsv, jsonLines, json, arrow, parquet, xlsx] as const;

export type InputFormat = (typeof FORMATS)[number]['name'];

/** Of text that nothing identifies, and of output whose name has no extension. */
export const DEFAULT_FORMAT = csv;

export function formatNamed(name: string): Format {
  return FORMATS.find((format) => format.name === name) ?? DEFAULT_FORMAT;
}

/** The format that an input's name suggests. */
export function formatOfPath(path: string): InputFormat | undefined {
  const extension = extname(unzippedName(path)).toLowerCase();
  return FORMATS.find(({ extensions }) => extensions.includes(extension))?.name;
}

/** `data/orders.csv.gz` gives `orders`. */
export function stemOf(path: string): string {
  const name = unzippedName(path);
  return basename(name, extname(name));
}

export function isCompressedName(path: string): boolean {
  return unzippedName(path) !== basename(path);
}

function unzippedName(path: string): string {
  return basename(path).replace(/\.(?:gz|zstd?|zip)$/i, '');
}

export async function createDecoder(spec: DecoderSpec): Promise<Decoder> {
  const decoder = await formatNamed(spec.format).createDecoder!(spec);
  return spec.partition ? partitionDecoder(decoder, spec.partition) : decoder;
}

/** The writer that an output's name asks for. */
export function writerOfPath(path: string): Writer | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  return FORMATS.find(({ name }) => name === extension)?.writer;
}

/** For messages: `.csv, .jsonl or .arrow`. */
export function writableExtensions(): string {
  const extensions = FORMATS.filter(({ writer }) => writer).map(({ name }) => `.${name}`);
  return `${extensions.slice(0, -1).join(', ')} or ${extensions.at(-1)}`;
}
