import { RowgateError } from '../data/errors.js';
import { isDatabaseUrl, withoutSecrets } from '../databases/url.js';
import type { Encoder, OutputSchema } from '../formats/encoder.js';
import { DEFAULT_FORMAT, writableExtensions, writerOfPath } from '../formats/registry.js';
import type { BatchWriter } from './destination.js';
import { isStream, type Output, openOutput } from './files/output.js';
import type { Publication } from './publication.js';

interface FileOptions {
  readonly escapeFormulas: boolean;
  readonly append?: boolean;
  readonly publication?: Publication | undefined;
}

/** Writes batches to one file, in the format of its extension. A stream that has none gets CSV. */
export async function openFileWriter(path: string, schema: OutputSchema, options: FileOptions): Promise<BatchWriter> {
  const writer = writerOfPath(path) ?? (isStream(path) ? DEFAULT_FORMAT.writer : undefined);
  if (writer === undefined || isDatabaseUrl(path)) {
    throw new RowgateError(
      `Can't tell what format to write ${withoutSecrets(path)} in. Name a ${writableExtensions()} file; for a directory, end its name with /.`,
    );
  }
  const encoder = await writer.createEncoder(schema, options.escapeFormulas);
  if (!options.append || isStream(path))
    return encodingWriter(encoder, await openOutput(path, options.publication), encoder.header);
  if (!encoder.header) {
    throw new RowgateError(`Can't append to ${path}. Use a .csv or .jsonl file, a directory or a database.`);
  }
  const { AppendedFile } = await import('./files/appended-file.js');
  return encodingWriter(encoder, new AppendedFile(path, encoder.header, options.publication), undefined);
}

/** The header waits for the first rows, so that a run which can't start prints nothing. */
export function encodingWriter(
  encoder: Encoder,
  output: Output,
  header: Uint8Array | undefined,
): Required<BatchWriter> {
  let unwritten = header;
  const send = (bytes: Uint8Array): Promise<void> | undefined => {
    const all = unwritten ? Buffer.concat([unwritten, bytes]) : bytes;
    unwritten = undefined;
    return all.length > 0 ? output.write(all) : undefined;
  };
  return {
    ignoresBatchBounds: encoder.header !== undefined,
    write: (batch) => send(encoder.encode(batch)),
    async commit(): Promise<void> {
      await send(encoder.finish?.() ?? new Uint8Array());
      await output.commit();
    },
    abort: () => output.abort(),
  };
}
