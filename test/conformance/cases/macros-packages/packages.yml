packages:
  - local: dbt_packages/checks
  - local: dbt_packages/house_style
