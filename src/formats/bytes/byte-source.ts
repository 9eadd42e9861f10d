/** An input's text as UTF-8, read on demand: unzipped, transcoded, and with no byte order mark. */
export interface ByteSource {
  /** The path, or the stream's name. */
  readonly name: string;
  /**
   * Fills `into` from `offset` with what is available, and gives the count: 0 only at the end. A read may end inside a
   * character. Input taken for UTF-8 is not checked here: the reader, which knows the line, calls `requireUtf8`.
   */
  read(into: Uint8Array, offset: number): Promise<number>;
  /** The share read so far, from 0 to 1, where the size is known. */
  progress(): number | undefined;
  /** The input began with a byte order mark, so a copy should start with U+FEFF. */
  readonly hasBom?: boolean | undefined;
  /** Set if these are the unchanged bytes of a regular file. Any thread can then read a range of them. */
  readonly file?: FileSection | undefined;
  close(): Promise<void>;
}

/** A stretch of an open file. */
export interface FileSection {
  readonly name: string;
  readonly descriptor: number;
  readonly start: number;
  readonly end: number;
}
