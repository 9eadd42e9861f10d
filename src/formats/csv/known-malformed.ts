// CSV that rowgate generates can stand in for a record that is malformed, whatever that record's own text would parse as.
import type { MalformedRecord } from '../../data/batch.js';

/** It has one field too many, which holds the record's text and the reason. */
export function malformedLine(columns: number, { text, reason }: Omit<MalformedRecord, 'row'>): string {
  return `${','.repeat(columns)}${Buffer.from(JSON.stringify([text, reason])).toString('base64')}\n`;
}

/** The record that such a line stands for. */
export function knownMalformed({ row, text: line }: MalformedRecord): MalformedRecord {
  const packed = Buffer.from(line.slice(line.lastIndexOf(',') + 1), 'base64');
  const [text, reason] = JSON.parse(packed.toString()) as [string, string];
  return { row, text, reason };
}
