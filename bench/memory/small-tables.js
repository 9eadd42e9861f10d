// Thousands of tables, each in one small file.
import { memoryCase } from '../memory-case.js';
import { smallFiles } from '../small-files.js';

export default memoryCase({
  size: 5000,
  unit: 'tables',
  command: (count) => smallFiles('tables', count, 'csv', (file) => `orders_${file}`),
});
