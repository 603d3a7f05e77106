# Use when money leaves only after a person has agreed.
description: Refund an order once someone approves.
input:
  type: object
  required: [order, amount]
  properties:
    order: {type: [string, integer]}
    amount: {type: number, exclusiveMinimum: 0}

steps:
  # A "no" is an answer, and ends the run well. Three days of silence fail it.
  - id: ask
    gate:
      prompt: Refund ${{ input.amount }} for order ${{ input.order }}?
      timeout: 3d
    on_failure:
      when: [rejected]
      output: {refunded: false}
      then: end

  # The business key makes this happen once for each order, even if two runs are approved.
  # This shop honours Idempotency-Key, so a refund in doubt may be sent again.
  - id: refund
    http:
      method: POST
      url: ${{ vars.SHOP }}/refund
      body:
        order: ${{ input.order }}
        amount: ${{ input.amount }}
    idempotency:
      mode: key
      key: ${{ input.order }}

output:
  refunded: true
  approved_by: ${{ steps.ask.output.by }}
