steps:
  - id: send
    http: {method: POST, url: "${{ vars.API }}/parcels", body: "${{ input }}"}
output: ${{ steps.send.output.body }}
