version: 2
models:
  - name: records
    columns:
      - { name: id, data_type: bigint, constraints: [{ type: primary_key }] }
      - name: c7
        data_type: integer
        data_tests:
          - dbt_utils.accepted_range: { name: count_range, min_value: 0, max_value: 999 }
      - name: c60
        data_type: numeric(8,2)
        data_tests:
          - dbt_utils.accepted_range: { name: price_range, min_value: 0 }
      - name: c101
        data_tests:
          - accepted_values: { name: color_known, values: [red, green, blue] }
      - name: c150
        data_tests:
          - dbt_expectations.expect_column_values_to_match_regex: { name: code_format, regex: "^[A-Z]{2}[0-9]+$" }
      - name: c199
        data_type: date
        data_tests:
          - not_null: { name: day_not_null }
