description: Fetch a month's statement from the bank, and pack it for the archive.
input:
  type: object
  required: [month]

steps:
  - id: statement
    http:
      url: ${{ vars.BANK }}/statements/${{ input.month }}
      read: file

  - id: pack
    uses: zip
    with: {statement.pdf: "${{ steps.statement.output.body }}"}
    idempotency: safe
