version: 2
models:
  - name: records
    columns:
      - { name: id, data_type: bigint, constraints: [{ type: primary_key }] }
      - name: title
        data_tests:
          - not_null: { name: title_not_null }
      - name: body
        data_tests:
          - dbt_expectations.expect_column_value_lengths_to_be_between:
              { name: body_length, min_value: 50, max_value: 2000 }
          - dbt_expectations.expect_column_values_to_not_match_regex: { name: body_has_no_tag, regex: "<[a-z]+>" }
          - dbt_expectations.expect_column_values_to_not_match_like_pattern:
              { name: body_is_not_garbled, like_pattern: "%Ã©%" }
