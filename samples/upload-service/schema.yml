version: 2
models:
  - name: prices
    meta:
      rowgate: { decimal: ",", date_format: dd.MM.yyyy, trim: true, skip_footer: 1, fill_merged_cells: true }
    data_tests:
      - dbt_utils.expression_is_true:
          name: prices_end_after_start
          arguments: { expression: "valid_to >= valid_from" }
          config:
            meta: { rowgate: { explanation: "The price ends on {valid_to}, before it starts on {valid_from}." } }
    columns:
      - name: item_no
        data_type: varchar(12)
        meta: { rowgate: { aliases: [Article] } }
        data_tests: [not_null, unique]
      - name: category
        data_type: text
        data_tests:
          - not_null
          - accepted_values: { arguments: { values: [Tools, Paint, Garden] } }
      - name: description
        data_type: text
        data_tests:
          - not_null: { config: { severity: warn } }
      - name: price
        data_type: numeric(9,2)
        meta: { rowgate: { aliases: [Net price] } }
        data_tests:
          - not_null
          - dbt_utils.accepted_range: { arguments: { min_value: 0 } }
      - name: valid_from
        data_type: date
        data_tests: [not_null]
      - name: valid_to
        data_type: date
