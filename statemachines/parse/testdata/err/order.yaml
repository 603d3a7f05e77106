steps:
  - {id: own, set: "${{ steps.own.status }}"} #!
  - {id: early, set: "${{ steps.late.output }}"} #!
  - {id: slip, set: "${{ steps.eraly.output }}"} #!
  - id: choose
    switch:
      - if: ${{ steps.big.output }} #!
        steps: [{id: big, set: "${{ steps.choose.output }}"}] #!
      - steps: [{id: small, set: "${{ steps.big.output }}"}] #!
  - id: both
    parallel:
      - steps: [{id: left, set: "${{ steps.tidy.output }}"}] #!
      - steps: [{id: right, set: "${{ steps.left.output }}"}] #!
    on_failure:
      - when: [auth]
        steps:
          - {id: tidy, set: "${{ steps.tidier.output }}"} #!
          - {id: tidier, set: "${{ steps.both.error }}"}
      - steps: [{id: other, set: "${{ steps.tidy.output }}"}] #!
        output: ${{ steps.late.output }} #!
  - id: each
    foreach:
      items: [1]
      key: ${{ steps.body.output }} #!
      steps: [{id: body, set: 1}]
    on_failure: {output: "${{ steps.body.output }}"} #!
  - {id: late, set: "${{ steps.body.output }}"} #!
output: ${{ steps.body.output }} #!
