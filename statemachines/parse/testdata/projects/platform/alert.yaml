steps: [{id: a, log: "${{ vars.shop }}"}]
