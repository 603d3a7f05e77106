description: Writes to each customer on a list.
triggers:
  - schedule: {cron: "0 7 29 2 *", timezone: Europe/Berlin, input: {customers: []}}
steps:
  - id: customers
    foreach:
      items: ${{ input.customers }}
      policy: continue
      steps:
        - id: stamp
          http: {method: POST, url: "${{ vars.SHOP }}/stamp"}
        - id: send
          http: {method: POST, url: "${{ vars.SHOP }}/send/${{ item }}"}
          retry: {attempts: 1}
