/** Stands, among plain records, for one that its input could not give. A batch of objects reports it as the input would. */
export class MalformedText {
  /** @param malformed Why it could not be read, as a sentence. */
  constructor(
    readonly malformed: string,
    readonly text: string,
  ) {}
}
