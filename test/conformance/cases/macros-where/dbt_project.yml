name: grid
vars:
  as_of: "2024-06-30"
