steps:
  - {id: a, if: input.ok, set: 1} #!
  - {id: b, if: "${{ input.a }} and ${{ input.b }}", set: 1} #!
  - id: c
    if: #!
    fail: #!
  - {id: d, wait: 365d} #!
  - {id: e, wait: {until: tomorrow}} #!
  - {id: f, gate: {prompt: x, timeout: 365d}} #!
  - id: g
    switch:
      - steps: [{id: h, set: 1}] #!
      - {if: true, steps: []} #!
  - {id: i, parallel: {steps: [{id: j, set: 1}]}} #!
  - id: k
    foreach:
      items: 5 #!
      policy: fail-fast #!
      concurrency: 41 #!
      key: id #!
      steps: [{id: l, set: 1}]
  - {id: m, call: {workflow: "${{ input.name }}"}} #!
  - {id: n, set: {zip: 01234, "${{ input.key }}": "${{ steps.j.output }}"}} #!
