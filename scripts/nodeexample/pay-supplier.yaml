description: Check a supplier's account number, and pay by bank transfer.
input:
  type: object
  required: [iban, cents]

steps:
  - id: account
    uses: check-iban
    with: {iban: "${{ input.iban }}"}
    # It only computes, so it is not a write.
    idempotency: safe

  - id: pay
    uses: transfer
    with:
      bank: ${{ vars.BANK }}
      iban: ${{ steps.account.output.iban }}
      cents: ${{ input.cents }}
    # The bank knows an order by its key, so a lost answer is safe to retry.
    idempotency: key

output:
  iban: ${{ steps.account.output.iban }}
  transfer: ${{ steps.pay.output.id }}
