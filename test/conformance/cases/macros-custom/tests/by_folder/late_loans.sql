{% set cut = first_day(2024, month=3) %}
select loan_id from {{ ref('loans') }} where returned_on > due_on and due_on >= {{ cut }}
