version: 2
models:
  - name: readings
    data_tests:
      - dbt_utils.expression_is_true: { arguments: { expression: level >= 0 } }
      - dbt_utils.unique_combination_of_columns: { arguments: { combination_of_columns: [reading_id, meter_id] } }
      - dbt_expectations.expect_table_row_count_to_equal: { arguments: { value: 6 } }
    columns:
      - name: reading_id
        data_type: integer
        data_tests:
          - unique: { config: { store_failures: true } }
          - unique: { name: unique_lately, config: { where: __last_15_days__ } }
      - name: meter_id
        data_type: integer
        data_tests:
          - not_null
          - relationships:
              arguments: { to: "ref('meters')", field: meter_id }
              config: { store_failures: true }
      - { name: taken_on, data_type: date }
      - name: level
        data_type: integer
        data_tests:
          - not_null
          - not_null: { name: level_lately, config: { where: __last_7_days__, store_failures: true } }
          - not_null: { name: level_of_one_meter, config: { where: "__last_60_days__ and meter_id = 8", severity: warn } }
          - below: { arguments: { top: 11 } }
          - below: { name: below_lately, arguments: { top: 11 }, config: { where: __last_15_days__ } }
          - dbt_utils.accepted_range: { arguments: { min_value: 0, max_value: 100 }, config: { where: __last_30_days__ } }
      - name: kind
        data_type: text
        data_tests:
          - accepted_values: { arguments: { values: [auto, manual] }, config: { store_failures: true } }
      - { name: is_deleted, data_type: boolean }
  - name: meters
    columns:
      - { name: meter_id, data_type: integer, data_tests: [unique] }
      - { name: is_deleted, data_type: boolean }
