// Prints a CSV of scattered keys, in which half of the records share their key with one far away.
// usage: print-keys.js RECORDS
import { once } from 'node:events';

const records = Number(process.argv[2]);
const distinct = records * 0.75;
let text = 'id\n';
for (let row = 0; row < records; row++) {
  text += `${Math.imul(row % distinct, 0x9e3779b1) >>> 0}\n`;
  if (text.length < 1 << 16 && row < records - 1) continue;
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  text = '';
}
