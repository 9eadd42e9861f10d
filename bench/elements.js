// Rules on the line items of orders, against DuckDB's unnest.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { OUT, peer, rowgate } from './contenders.js';
import { dataset } from './datasets.js';
import { below, pick, spoiled } from './everyday/random.js';

const ROWS = 1_000_000;
const PRODUCTS = 50_000;

/** One to five items to an order. Each item draws its values from its own number, `i`. */
const generate = (folder, rows) => `
  copy (select 'SKU-' || range as sku from range(${PRODUCTS})) to '${folder}/products.csv';
  create table orders as
    with counts as (select i as id, 1 + ${below(0, 5)} as count from range(${rows}) r(i)),
    lines as (select id, id * 5 + unnest(range(count)) as i from counts),
    items as (select id, i,
      ${spoiled(1, spoiled(2, spoiled(3, `'SKU-' || ${below(1, PRODUCTS)}`, "'SKU-1'"), "'SKU-X'"), 'null')} as sku,
      ${spoiled(4, `1 + ${below(2, 20)}`, '0')}::integer as qty, (${below(3, 20_000)} / 100)::decimal(10,2) as price,
      ${spoiled(5, pick(4, ['piece', 'box', 'kg']), "'pallet'")} as unit from lines),
    whole as (select id as i, sum(qty * price) as total, list({sku: sku, qty: qty, price: price, unit: unit} order by items.i) as items
      from items group by id)
    select i as id, 'customer-' || ${below(5, 100_000)} as customer, ${spoiled(6, 'total', 'total + 1')}::decimal(10,2) as total,
      ${spoiled(7, 'items', '[]')} as items from whole order by id;
  copy orders to '${folder}/orders.jsonl' (format json);
  copy orders to '${folder}/orders.parquet'`;

function peerStatements(directory, format) {
  const types =
    "{id: 'bigint', total: 'decimal(10,2)', items: 'struct(sku text, qty integer, price decimal(10,2), unit text)[]'}";
  const reader =
    format === 'jsonl' ? `read_json('${directory}/orders.jsonl', columns = ${types})` : `'${directory}/orders.parquet'`;
  const ofItem = (name, field, rest) =>
    `select id as record_id, '${name}' as rule_name, 'items[' || at_index || '].${field}' as "attribute", ${field}::varchar as invalid_value from item ${rest}`;
  const ofOrder = (name, value, rest) => `select id, '${name}', '${value}', ${value}::varchar from o ${rest}`;
  const failing = [
    ofItem('sku_set', 'sku', 'where sku is null'),
    ofItem('sku_once', 'sku', 'semi join (select id, sku from item group by all having count(*) > 1) using (id, sku)'),
    ofItem('sku_known', 'sku', `anti join '${directory}/products.csv' using (sku) where sku is not null`),
    ofItem('qty_range', 'qty', 'where qty not between 1 and 20'),
    ofItem('unit_known', 'unit', "where unit not in ('piece', 'box', 'kg')"),
    ofOrder('total_adds', 'total', 'where total <> list_sum([each.qty * each.price for each in items])'),
    ofOrder('has_items', 'len(items)', 'where len(items) = 0'),
  ];
  return [
    'set preserve_insertion_order = false',
    `create table o as select id, total, items from ${reader}`,
    'create table item as select id, generate_subscripts(items, 1) - 1 as at_index, unnest(items, recursive := true) from o',
    `create table invalid as ${failing.join(' union all ')}`,
    `copy invalid to '${OUT}'`,
  ];
}

export const ELEMENT_CASES = ['jsonl', 'parquet'].map((format) => ({
  name: `elements-${format}`,
  group: 'elements',
  cores: [1, 2],
  async prepare(cores, rows = ROWS) {
    const { directory } = await dataset(`elements-${rows}`, async (folder) => {
      const { DuckDBInstance } = createRequire(import.meta.url)('@duckdb/node-api');
      await (await (await DuckDBInstance.create()).connect()).run(generate(folder, rows));
      return {};
    });
    const inputs = [`orders.${format}`, 'products.csv'].map((file) => join(directory, file));
    return {
      contenders: [
        peer('DuckDB', ['bench/peers/duckdb-statements.js', cores, ...peerStatements(directory, format)]),
        rowgate(inputs, 'bench/jobs/elements.yml', cores),
      ],
    };
  },
}));
