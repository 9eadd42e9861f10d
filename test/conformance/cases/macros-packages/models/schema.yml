version: 2
models:
  - name: parts
    columns:
      - { name: part_id, data_type: integer, data_tests: [not_null, unique] }
      - name: code
        data_type: text
        data_tests:
          - not_null: { config: { store_failures: true } }
          - not_null: { name: override_with_where, config: { where: "weight > 0" } }
          - unique: { config: { store_failures: true } }
          - checks.tidy: { config: { store_failures: true } }
      - name: colour
        data_type: text
        data_tests:
          - unique: { config: { error_if: "> 2" } }
          - accepted_values: { arguments: { values: [red, green, blue] }, config: { store_failures: true } }
          - checks.tidy: { config: { where: "part_id < 3" } }
      - name: weight
        data_type: integer
        data_tests:
          - heavy
          - checks.heavy
          - checks.heavy: { arguments: { from_weight: 11 } }
          - dbt_utils.expression_is_true: { arguments: { expression: "<> 0" } }
      - name: maker_id
        data_type: integer
        data_tests:
          - relationships:
              arguments: { to: "ref('makers')", field: maker_id }
              config: { store_failures: true }
          - relationships:
              arguments: { to: "ref('makers')", field: maker_id, placeholder: 0 }
  - name: makers
    columns:
      - { name: maker_id, data_type: integer, data_tests: [unique] }
      - { name: name, data_type: text, data_tests: [not_null] }
