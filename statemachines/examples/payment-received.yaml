# Use to pass a provider's signed callback on to the run that awaits it.
description: Tell the run of a payment that it has been made.
triggers:
  - webhook:
      secret: PAYMENTS_HOOK
      scheme: stripe
      if: ${{ input.type == "payment_intent.succeeded" }}

steps:
  - id: pass_on
    emit:
      event: payment
      key: ${{ input.data.object.id }}
      data:
        charge: ${{ input.data.object.latest_charge }}
