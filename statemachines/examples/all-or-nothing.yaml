# Use when half a batch is worse than none: stage every row, and publish only if all went in.
description: Publish a price list as a whole.
input:
  type: object
  required: [prices]
  properties:
    prices:
      type: array
      items: {type: object, required: [sku, price]}

steps:
  - id: open
    http:
      method: POST
      url: ${{ vars.SHOP }}/price-lists

  # The first row that fails stops the rest. The draft is kept, unseen by customers, so that a
  # replay stages only the rows that are missing.
  - id: rows
    foreach:
      items: ${{ input.prices }}
      key: ${{ item.sku }}
      policy: fail_fast
      steps:
        - id: stage
          http:
            method: PUT
            url: ${{ vars.SHOP }}/price-lists/${{ steps.open.output.body.id }}/${{ item.sku }}
            body:
              price: ${{ item.price }}
    on_failure:
      steps:
        - id: note
          log: >-
            Nothing was published: ${{ steps.rows.output.succeeded }} of
            ${{ steps.rows.output.total }} rows were staged when ${{ error.step }} failed.
      then: fail

  - id: publish
    http:
      method: POST
      url: ${{ vars.SHOP }}/price-lists/${{ steps.open.output.body.id }}/publish

output:
  published: ${{ steps.rows.output.total }}
