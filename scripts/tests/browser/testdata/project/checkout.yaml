description: Takes an order from the basket to the warehouse.
input:
  type: object
  required: [order, amount]
  properties:
    order: {type: string, examples: [A-1042]}
    amount: {type: number, examples: [19.90]}
triggers:
  - webhook: {secret: SHOP_HOOK}
defaults: {retry: {delay: 1s, jitter: none}}
on_error: page-oncall
steps:
  - id: reserve
    http: {method: POST, url: "${{ vars.SHOP }}/reserve", body: {order: "${{ input.order }}"}}
  - id: charge
    http:
      method: POST
      url: ${{ vars.SHOP }}/charge
      body: {amount: "${{ input.amount }}", currency: EUR, reservation: "${{ steps.reserve.output.body.id }}"}
    retry: {attempts: 3}
    on_failure:
      - when: [402]
        steps:
          - id: release
            http: {method: POST, url: "${{ vars.SHOP }}/release"}
            undoes: reserve
        then: fail
  - id: fulfil
    parallel:
      - steps:
          - id: ship
            http: {method: POST, url: "${{ vars.SHOP }}/ship"}
      - steps:
          - id: receipt
            http: {method: POST, url: "${{ vars.SHOP }}/receipt"}
  - id: done
    log: Order ${{ input.order }} is on its way
