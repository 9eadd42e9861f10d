{{ config(store_failures=true) }}
{% set loans = ref('loans') %}
{% set found = adapter.get_relation(loans.database, loans.schema, loans.identifier) %}
{{ shown(
  name=loans.name, identifier=loans.identifier, table=loans.table, found=found is not none,
  this_name=this.name, project=project_name, running=execute, quoted=adapter.quote('Card No'), node=model.name
) }}
