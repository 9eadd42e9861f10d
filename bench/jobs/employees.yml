models:
  - name: records
    columns:
      - { name: id, data_type: bigint }
      - name: manager_id
        data_type: bigint
        data_tests:
          - relationships:
              name: manager_exists
              arguments: { to: "ref('records')", field: id }
      - name: name
        data_type: text
        data_tests:
          - not_null: { name: name_set }
