description: Each flow node, and each place from which a step can be named.
steps:
  - {id: nothing, set: null}
  - {id: say, log: 42}
  - {id: nap, wait: 1h30m}
  - {id: brief, wait: 5}
  - {id: computed, wait: "${{ input.pause }}"}
  - {id: later, wait: {until: 2027-01-08T09:00:00Z}}
  - {id: ask, gate: {prompt: "Go on?", approvers: ops@example.com}}
  - {id: child, call: {workflow: actions}}
  - id: choose
    if: >
      ${{ vars.TIERS.gold > 1 }}
    switch:
      - if: ${{ steps.ask.output.approved }}
        steps: [{id: big, set: big}]
      - steps: [{id: small, set: "${{ steps.say.status }}"}]
  - id: both
    parallel:
      - steps: [{id: left, set: "${{ steps.big.output }}"}, {id: after_left, set: "${{ steps.left }}"}]
      - steps: [{id: right, fail: stop}]
    on_failure:
      steps:
        - id: tidy
          if: ${{ error.category == "failed" }}
          switch:
            - steps: [{id: deep, log: "${{ error.step }} ${{ steps.both.error }} ${{ steps.left.status }}"}]
      output: ["${{ steps.deep.status }}", "${{ error }}", "${{ steps.right.error }}"]
      then: last
  - id: each
    foreach:
      items: ${{ input.rows }}
      policy: continue
      concurrency: 40
      key: ${{ item.id }}
      steps:
        - {id: outer, set: "${{ let n = index; map(item.parts, n + #) }}"}
        - id: inner
          foreach:
            items: ${{ item.parts }}
            steps: [{id: part, set: ["${{ steps.outer.output }}", "${{ steps.tidy.status }}"]}]
          on_failure: {output: "${{ [item, steps.inner.output.failed] }}", then: end}
  - {id: last, if: true, set: "${{ steps.each.output.results }}"}
output: ${{ [steps.after_left.output, steps.deep.status, run.started_at] }}
