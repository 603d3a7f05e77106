# Use when only the first run for a customer may write, however many start at once.
description: Send each customer one welcome gift.
input:
  type: object
  required: [customer]

steps:
  # `add` is atomic: it stores the id of the first run, and shows that id to all the others.
  - id: claim
    memory:
      op: add
      key: welcome-gift:${{ input.customer }}
      value: ${{ run.id }}
      ttl: 90d

  # Comparing ids, rather than reading `added`, lets a replay from the start keep its claim.
  - id: send
    if: ${{ steps.claim.output.value == run.id }}
    http:
      method: POST
      url: ${{ vars.SHOP }}/gifts
      body:
        customer: ${{ input.customer }}

output:
  sent_by: ${{ steps.claim.output.value }}
