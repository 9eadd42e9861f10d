import { inDuckdb } from '../support/duckdb-file.js';
import { keepsEachRecordOnce, ROUNDED_KEYS } from './support/lookup-suite.js';

keepsEachRecordOnce([...ROUNDED_KEYS, ['text collate nocase', 'a', 'b', 'text', ['a', 'A']]], async (folder, sql) => {
  await inDuckdb(`${folder}/shop.duckdb`, sql);
  return `duckdb:${folder}/shop.duckdb`;
});
