import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import { inline, workbook } from '../formats/xlsx/workbook.js';

const isNumeric = (type) => /int|numeric|double/.test(type);
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const lines = (rows) => rows.map((row) => `${row}\n`).join('');

const delimited = (separator) => (columns, rows) =>
  lines([columns.map(([name]) => name), ...rows].map((row) => row.map((cell) => quoted(cell ?? '')).join(separator)));

/** JSON has no NaN, so that is a string. */
const objects = (columns, rows) =>
  rows.map((row) => {
    const members = columns.map(([name, type], at) => {
      const isBare = (isNumeric(type) && row[at] !== 'NaN') || type === 'boolean';
      return `${JSON.stringify(name)}:${isBare ? row[at] : JSON.stringify(row[at])}`;
    });
    return `{${members}}`;
  });

function arrowVector(type, cells) {
  const build = (arrowType, read) =>
    arrow.vectorFromArray(
      cells.map((cell) => (cell === null ? null : read(cell))),
      arrowType,
    );
  const [, precision, scale] = /numeric\((\d+),(\d+)\)/.exec(type) ?? [];
  if (scale) {
    const words = (cell) => new Uint32Array(BigUint64Array.of(BigInt(cell.replace('.', '')), 0n).buffer);
    return build(new arrow.Decimal(Number(scale), Number(precision)), words);
  }
  if (type === 'bigint') return build(new arrow.Int64(), BigInt);
  if (type === 'double precision') return build(new arrow.Float64(), Number);
  if (type === 'boolean') return build(new arrow.Bool(), (cell) => cell === 'true');
  return type === 'date' ? build(new arrow.DateDay(), (cell) => new Date(cell)) : build(new arrow.Utf8(), String);
}

const arrowAs = (layout) => (columns, rows) => {
  const vectors = columns.map(([, type], at) =>
    arrowVector(
      type,
      rows.map((row) => row[at]),
    ),
  );
  const fields = columns.map(([name], at) => new arrow.Field(name, vectors[at].type, true));
  const data = arrow.makeData({ type: new arrow.Struct(fields), children: vectors.map((vector) => vector.data[0]) });
  return arrow.tableToIPC(new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data)), layout);
};

function sheet(columns, rows) {
  const cell = (text, type) => {
    if (text === null) return '<c/>';
    if (type === 'date') return `<c s="1"><v>${Date.parse(text) / 86_400_000 + 25_569}</v></c>`;
    return type === 'bigint' ? `<c><v>${text}</v></c>` : inline(escaped(text));
  };
  const records = rows.map((row) => row.map((text, at) => cell(text, columns[at][1])).join(''));
  return workbook({ rows: [columns.map(([name]) => inline(escaped(name))).join(''), ...records] });
}

const WRITERS = {
  csv: delimited(','),
  tsv: delimited('\t'),
  'csv.gz': (columns, rows) => gzipSync(delimited(';')(columns, rows)),
  jsonl: (columns, rows) => lines(objects(columns, rows)),
  json: (columns, rows) => `[\n${objects(columns, rows).join(',\n')}\n]`,
  arrow: arrowAs('file'),
  arrows: arrowAs('stream'),
  xlsx: sheet,
};

export const EXTENSIONS = [...Object.keys(WRITERS), 'parquet'];

/** Saves a table in the format that the file's name says. `columns` are pairs of name and type; cells are text. */
export async function saveTable(folder, name, columns, rows) {
  const write = WRITERS[name.slice(name.indexOf('.') + 1)];
  if (write) return folder.write(name, write(columns, rows));
  const literal = (text) => (text === null ? 'null' : `'${text.replaceAll("'", "''")}'`);
  const values = rows.map((row) => `(${row.map((cell, at) => `${literal(cell)}::${columns[at][1]}`)})`);
  const names = columns.map(([column]) => quoted(column));
  const database = await DuckDBInstance.create();
  const connection = await database.connect();
  await connection.run(`copy (from (values ${values}) v(${names})) to ${literal(folder.path(name))}`);
  connection.closeSync();
  database.closeSync();
}
