# A switch, and a parallel that holds a foreach of each policy.
steps:
  - id: route
    switch:
      - {if: "${{ input.fast }}", steps: [{id: fast, set: 1}]}
      - steps: [{id: slow, set: 2}]
  - id: both
    parallel:
      - steps:
          - {id: strict, foreach: {items: [1, 2], steps: [{id: one, log: One}]}}
      - steps:
          - {id: lenient, foreach: {items: [1, 2], policy: continue, concurrency: 3, steps: [{id: two, log: Two}]}}
    on_failure: {steps: [{id: alert, log: Failed}]}
