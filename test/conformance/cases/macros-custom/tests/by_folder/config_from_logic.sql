{% set strict = var('max_copies') < 5 %}
{{ config(severity='error' if strict else 'warn', error_if='>=' ~ factorial(2)) }}
select loan_id from {{ ref('loans') }} where status = 'lost'
