description: Prices the day's sales and pays them out, by way of every kind of edge.
defaults: {retry: {attempts: 1}}
steps:
  - id: rates
    http: {url: "${{ vars.SHOP }}/rates"}
    on_failure:
      - when: [retriable]
        steps:
          - id: cached_rates
            memory: {op: get, key: rates}
      - when: [404]
        then: pay
  - id: route
    switch:
      - if: ${{ input.amount > 1000 }}
        steps:
          - id: note_large
            log: A large payout
      - steps:
          - id: note_small
            log: A small payout
  - id: pay
    call: {workflow: payout, input: "${{ input }}"}
