steps:
  - id: fetch_all
    foreach:
      items: ${{ input.names }}
      steps:
        - {id: fetch, http: {url: "${{ vars.SHOP }}/files/${{ item }}", read: file}}
        - {id: named, set: {name: "${{ item }}", file: "${{ steps.fetch.output.body }}"}}
  - {id: open, http: {url: "${{ vars.SHOP }}/notify", method: PUT, body: {customer: bad}}}
  - id: send_all
    foreach:
      items: ${{ steps.fetch_all.output.results }}
      steps:
        - {id: send, call: {workflow: send-file, input: "${{ item.output }}"}}
output: ${{ map(steps.send_all.output.results, .output) }}
