description: Pays a seller through a bank that takes no idempotency key.
steps:
  - id: transfer
    http: {method: POST, url: "${{ vars.SHOP }}/transfer", body: "${{ input }}"}
    idempotency: none
  - id: book
    http: {method: POST, url: "${{ vars.SHOP }}/book", body: "${{ steps.transfer.output }}"}
    retry: {attempts: 1}
