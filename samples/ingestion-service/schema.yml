# Flat orders, for the examples in the docs. The service's own rules are in rules.ts.
version: 2
models:
  - name: orders
    constraints:
      - { type: primary_key, columns: [id] }
    columns:
      - name: id
        data_type: integer
        data_tests: [not_null, unique]
      - name: email
        data_tests: [not_null]
      - name: total
        data_type: numeric(10,2)
        data_tests:
          - not_null
          - dbt_utils.accepted_range:
              arguments: { min_value: 0 }
      - name: status
        meta: { rowgate: { optional: true } }
        data_tests:
          - accepted_values:
              arguments: { values: [placed, shipped, returned] }
              config: { severity: warn }
