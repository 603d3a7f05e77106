# Use when a lookup only improves the result, and a default is good enough without it.
description: Price an order in dollars, at a standing rate if today's cannot be had.
input:
  type: object
  required: [euros]
  properties:
    euros: {type: number}

steps:
  - id: rates
    http:
      url: ${{ vars.RATES }}/latest
      query: {base: EUR}
    retry: {retries: 1, delay: 1s}
    on_failure:
      when: [retriable]
      output:
        body: {USD: 1.1}

output:
  dollars: ${{ round(input.euros * steps.rates.output.body.USD, 2) }}
  estimated: ${{ steps.rates.status == "failed" }}
