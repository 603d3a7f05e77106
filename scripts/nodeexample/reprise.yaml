vars:
  BANK: https://bank.example
