# Use when a provider answers later, by a webhook. payment-received.yaml passes that on to this run.
description: Ask for a payment, and ship once the provider says that it was made.

steps:
  - id: intent
    http:
      service: payments
      method: POST
      path: /intents
      body:
        order: ${{ input.order }}
        amount: ${{ input.amount }}

  # A callback that beats the answer above is not lost: the step takes it at once.
  - id: paid
    await: {event: payment, key: "${{ steps.intent.output.body.id }}", timeout: 1h}
    on_failure:
      when: [timeout]
      output: {shipped: false}
      then: end

  - id: ship
    http:
      method: PUT
      url: ${{ vars.SHOP }}/shipments/${{ input.order }}
      body:
        payment: ${{ steps.paid.output.charge }}

output: {shipped: true}
