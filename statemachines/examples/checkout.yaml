# Use when several writes make up one order, and a failure halfway must never charge twice.
description: Reserve the goods, take the payment and ship.
input:
  type: object
  required: [order, amount]
  properties:
    order: {type: [string, integer]}
    amount: {type: number, exclusiveMinimum: 0}

# This shop honours Idempotency-Key, so a write in doubt may be sent again.
defaults:
  idempotency: key

steps:
  - id: reserve
    http:
      method: POST
      url: ${{ vars.SHOP }}/reserve
      body:
        order: ${{ input.order }}

  # A timeout leaves the payment in doubt. The retry carries the same key, so the shop charges once.
  - id: charge
    http:
      method: POST
      url: ${{ vars.SHOP }}/charge
      body:
        order: ${{ input.order }}
        amount: ${{ input.amount }}
        reservation: ${{ steps.reserve.output.body.id }}
    timeout: 2s
    retry: {delay: 1s}
    on_failure:
      when: [402]
      steps:
        - id: release
          http:
            method: DELETE
            url: ${{ vars.SHOP }}/reserve/${{ steps.reserve.output.body.id }}
          undoes: reserve
      then: fail

  # If shipping stays down the run fails here, and a replay resumes here.
  - id: ship
    http:
      method: POST
      url: ${{ vars.SHOP }}/ship
      body:
        order: ${{ input.order }}
        payment: ${{ steps.charge.output.body.id }}
    retry: {retries: 2, delay: 1s}

output:
  order: ${{ input.order }}
  payment: ${{ steps.charge.output.body.id }}
  shipment: ${{ steps.ship.output.body }}
