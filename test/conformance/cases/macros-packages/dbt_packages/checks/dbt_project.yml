name: checks
vars:
  heavy_from: 50
  light_below: 11
