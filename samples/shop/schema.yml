version: 2
models:
  - name: customers
    columns:
      - name: customer_id
        data_type: integer
        constraints: [{ type: primary_key }]
        data_tests: [unique, not_null]
      - name: email
        data_tests:
          - not_null:
              config: { warn_if: ">0", error_if: ">2" }
          - dbt_expectations.expect_column_values_to_match_regex:
              name: email_format
              arguments: { regex: "^[^@ ]+@[^@ ]+$" }
              config: { where: email is not null, severity: warn }

  - name: orders
    constraints:
      - { type: primary_key, columns: [order_id, line_no] }
    data_tests:
      - dbt_utils.unique_combination_of_columns:
          name: one_row_per_line
          arguments: { combination_of_columns: [order_id, line_no] }
      - dbt_utils.expression_is_true:
          name: total_matches
          arguments: { expression: line_total = quantity * unit_price }
    columns:
      - { name: order_id, data_type: text }
      - { name: line_no, data_type: integer }
      - name: customer_id
        data_type: integer
        data_tests:
          - relationships:
              name: customer_exists
              arguments: { to: "ref('customers')", field: customer_id }
              config: { severity: warn }
      - name: status
        data_tests:
          - accepted_values:
              name: status_known
              arguments: { values: [placed, shipped, completed, returned] }
              config: { severity: warn }
      - name: quantity
        data_type: integer
        data_tests:
          - dbt_utils.accepted_range:
              name: quantity_plausible
              arguments: { min_value: 1, max_value: 100 }
              config: { warn_if: ">0", error_if: "> 20%" }
      - { name: unit_price, data_type: "numeric(10,2)" }
      - { name: line_total, data_type: "numeric(12,2)" }
      - { name: ordered_on, data_type: date }

  - name: daily_revenue
    columns:
      - { name: day, data_type: date }
      - { name: revenue, data_type: "numeric(12,2)" }
