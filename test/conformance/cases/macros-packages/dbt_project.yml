name: factory
dispatch:
  - macro_namespace: checks
    search_order: [factory, house_style, checks]
vars:
  checks:
    heavy_from: 200
data_tests:
  checks:
    +severity: warn
