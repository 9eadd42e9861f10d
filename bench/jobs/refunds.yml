models:
  - name: records
    constraints:
      - { type: primary_key, columns: [id] }
    columns:
      - { name: id, data_type: bigint }
      - name: amount
        data_type: integer
        data_tests:
          - dbt_utils.accepted_range:
              name: amount_range
              arguments: { min_value: 0 }
