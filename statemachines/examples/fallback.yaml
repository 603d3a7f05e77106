# Use when a simpler answer will do while the better one is down.
description: Recommend products for a customer, or else the best sellers.
input:
  type: object
  required: [customer]

steps:
  # Both requests only read. Between two writes, this edge would not take a failure in doubt.
  - id: personal
    http:
      url: ${{ vars.SHOP }}/customers/${{ input.customer }}/recommendations
    timeout: 2s
    retry: {retries: 1, delay: 1s}
    on_failure:
      steps:
        - id: popular
          http:
            url: ${{ vars.SHOP }}/best-sellers
      output: ${{ steps.popular.output }}

output: ${{ steps.personal.output.body }}
