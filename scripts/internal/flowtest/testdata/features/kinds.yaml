steps:
  - {id: get, http: {url: "${{ vars.API }}"}}
  - {id: post, slack: {webhook: "${{ secrets.HOOK }}", text: hello}}
  - {id: mail, email: {from: a@example.com, to: "${{ input.to ?? 'b@example.com' }}", subject: s, text: t}}
  - {id: invoke, lambda: {function: resize}}
  - {id: read, memory: {op: get, key: k}}
  - {id: twice, uses: double, with: {n: 21}}
output: ["${{ steps.get.output.status }}", "${{ steps.invoke.output }}", "${{ steps.read.output.value }}", "${{ steps.twice.output }}"]
