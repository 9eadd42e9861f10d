version: 2
models:
  - name: records
    columns:
      - name: id
        data_type: uuid
        constraints: [{ type: primary_key }]
        data_tests:
          - unique: { name: id_unique }
