/** How many rows one rule left in the export in one run. */
export interface RuleCount {
  readonly processingId: string;
  readonly time: Date;
  readonly rule: string;
  rows: number;
}
