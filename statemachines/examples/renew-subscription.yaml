# Use when many runs depend on one provider, and its outage should fail none of them.
description: Charge a subscription's next month.

steps:
  # The service in reprise.yaml gives the address, the key and the pace. While it is down, this step is parked.
  - id: charge
    http:
      service: payments
      method: POST
      path: /charge
      body:
        order: ${{ input.subscription }}
        amount: ${{ input.amount }}

output:
  payment: ${{ steps.charge.output.body.id }}
