# Use when a service ignores idempotency keys, so that a write in doubt must wait for a person.
description: Pay a seller through a service that would pay twice if asked twice.
input:
  type: object
  properties:
    account: {type: string}
    amount: {type: number, exclusiveMinimum: 0}
  required: [amount]

steps:
  # A refusal is retried as usual. After a timeout or a 5xx the step is `unknown`, and stays so
  # until a replay resolves it as applied or not applied.
  - id: pay
    http:
      method: POST
      url: ${{ vars.SHOP }}/payout
      body: ${{ input }}
    idempotency: none
    timeout: 2s
    retry: {delay: 1s}
