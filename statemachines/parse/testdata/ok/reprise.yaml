defaults:
vars:
  API: https://api.example
  TIERS: {gold: 3}
