name: library
vars:
  max_copies: 3
  branches: [north, south, east]
  library:
    fee_cap: 20
data_tests:
  library:
    by_folder:
      +severity: warn
