version: 2
models:
  - name: orders
    data_tests:
      - dbt_utils.expression_is_true: { name: total_adds, expression: "total = array_sum(items[].qty * items[].price)" }
      - dbt_utils.expression_is_true: { name: has_items, expression: array_length(items) > 0 }
    columns:
      - { name: id, data_type: bigint, constraints: [{ type: primary_key }] }
      - { name: total, data_type: "numeric(10,2)" }
      - name: "items[].sku"
        data_type: text
        data_tests:
          - not_null: { name: sku_set }
          - unique: { name: sku_once, within: record }
          - relationships: { name: sku_known, to: "ref('products')", field: sku }
      - name: "items[].qty"
        data_type: integer
        data_tests: [dbt_utils.accepted_range: { name: qty_range, min_value: 1, max_value: 20 }]
      - { name: "items[].price", data_type: "numeric(10,2)" }
      - name: "items[].unit"
        data_type: text
        data_tests: [accepted_values: { name: unit_known, values: [piece, box, kg] }]
  - name: products
