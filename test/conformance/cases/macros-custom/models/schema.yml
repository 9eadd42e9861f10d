version: 2
models:
  - name: members
    data_tests:
      - no_nulls: { config: { store_failures: true } }
      - no_nulls: { arguments: { but: [email, branch, joined_on, is_active, Card No] } }
      - named_like: { arguments: { pattern: "[a-z]+s" } }
      - named_like: { arguments: { pattern: "dim_.*" }, config: { store_failures: true } }
      - lower_case: { arguments: { field: email } }
      - retired
      - refuses_at_run_time
      - asks_for_nothing
    columns:
      - { name: member_id, data_type: integer, data_tests: [positive, one_per] }
      - { name: full_name, data_type: text, data_tests: [kept_blanks] }
      - name: email
        data_type: text
        data_tests:
          - one_per: { config: { store_failures_as: view } }
          - one_per: { arguments: { per: branch } }
          - one_per: { arguments: { per: [branch, is_active] } }
      - name: branch
        data_type: text
        data_tests:
          - lower_case
          - accepted_values:
              name: branch_from_a_filter
              arguments: { values: "{{ var('branches') | reject('equalto', 'east') | list }}" }
      - name: joined_on
        data_type: date
        data_tests:
          - not_null:
              name: severity_by_target
              config: { severity: "{{ 'error' if target.name == 'prod' else 'warn' }}" }
          - unique:
              name: enabled_by_var
              config: { enabled: "{{ var('max_copies') > 5 }}" }
      - { name: is_active, data_type: boolean }
      - name: Card No
        quote: true
        data_type: text
        data_tests: [one_per, lower_case]
  - name: loans
    data_tests:
      - total_owed
      - total_owed: { arguments: { limit_at: 100 } }
      - total_owed: { name: yaml_beats_body_threshold, config: { error_if: "> 1000", warn_if: "> 500" } }
      - all_present: { arguments: { columns: [status, due_on, returned_on] } }
      - all_present: { arguments: { columns: [returned_on] } }
      - within:
          name: within_bounds
          arguments: { bounds: { copies: { min: 1, max: 4 }, fee: { max: 30 } } }
          config: { store_failures: true }
      - ordered: { arguments: { earlier: fee_paid, later: fee } }
      - ordered: { arguments: { earlier: returned_on, later: due_on }, config: { error_if: "> 2" } }
      - fee_within_status: { config: { store_failures: true, alias: fees_too_high } }
      - numbers_not_negative: { config: { store_failures: true } }
    columns:
      - { name: loan_id, data_type: integer, data_tests: [positive] }
      - name: member_id
        data_type: integer
        data_tests:
          - known_to:
              arguments: { parent: "ref('members')", key: member_id }
              config: { store_failures: true }
          - known_to:
              name: known_to_a_source
              arguments: { parent: "{{ source('desk', 'cards') }}", key: holder_id }
      - name: status
        data_type: text
        data_tests:
          - settled
          - settled: { name: settled_when_returned, config: { where: returned_on is not null } }
      - name: copies
        data_type: integer
        data_tests:
          - positive
          - positive: { arguments: { or_zero: true } }
          - positive: { name: positive_filtered, config: { where: "status = 'open'", store_failures: true } }
          - positive: { name: positive_limited, config: { limit: 1 } }
          - soft_cap: { arguments: { cap: "{{ var('max_copies') }}" } }
          - soft_cap: { name: yaml_beats_body_severity, arguments: { cap: 2 }, config: { severity: error } }
          - near_mean: { arguments: { spread: 2 } }
          - accepted_values:
              name: copies_from_a_macro
              arguments: { values: "{{ copies_allowed() }}", quote: false }
      - name: fee
        data_type: numeric(10,2)
        data_tests:
          - soft_cap: { arguments: { cap: "{{ var('fee_cap') }}" } }
          - soft_cap: { arguments: { cap: "{{ factorial(3) }}" } }
          - positive: { name: positive_of_an_absent_column, config: { where: "no_such_column = 1" } }
      - { name: fee_paid, data_type: "numeric(10,2)" }
      - { name: lent_at, data_type: timestamp }
      - { name: due_on, data_type: date }
      - { name: returned_on, data_type: date }
  - name: statuses
    columns:
      - { name: status, data_type: text }
      - { name: is_final, data_type: boolean }
      - { name: max_fee, data_type: "numeric(10,2)" }
sources:
  - name: desk
    schema: "{{ target.schema }}"
    tables:
      - name: cards
        columns:
          - { name: holder_id, data_type: integer, data_tests: [positive] }
