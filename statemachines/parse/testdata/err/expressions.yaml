steps:
  - id: token
    http: {url: "https://a.example/${{ input.a + }}"} #!
    sensitive: true
  - {id: a, set: "${{ input"} #!
  - {id: b, set: "${{ $env }}"} #!
  - {id: c, set: "caf\u00e9 ${{ inputs.x }} and ${{ token.output }}"} #!
  - {id: d, set: ["${{ item }}", "${{ index }}", "${{ error }}", "${{ response }}"]} #!
  - {id: e, set: ["${{ run.ID }}", "${{ step.a.output }}", "${{ steps.a.body }}"]} #!
  - {id: f, set: "${{ vars.SHOP }}"} #!
  - {id: g, log: "${{ secrets.PAY }}"} #!
  - {id: early, if: "${{ step.key != '' }} ", http: {url: "https://a.example"}} #!
  - {id: h, set: ["${{ steps.token.output }}", "${{ steps.token }}"]} #!
  - id: i
    if: ${{ secrets.PAY != "" }} #!
    http: {method: POST, url: "https://a.example", body: "${{ response.body }}"} #!
    idempotency: {key: "${{ steps.token.output.id }}"} #!
    on_failure:
      output: ${{ secrets.PAY }} ${{ error.mesage }} #!
  - id: j
    log: |
      one ${{ input.a }}

      two ${{ input.a }} ${{ nope }} #!
  - id: k
    set: ${{ map(input.rows, #.id) }} #!
  - id: l
    foreach:
      items: ${{ item }} #!
      steps: [{id: m, set: 1}]
    on_failure: {output: "${{ index }}"} #!
output: ${{ steps.token.output }} #!
