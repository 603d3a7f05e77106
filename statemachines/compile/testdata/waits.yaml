# The steps that wait for a time or for a token.
steps:
  - {id: pause, wait: 5m}
  - id: approve
    gate: {prompt: "Ship it?", timeout: 2d}
    on_failure: {when: [rejected], then: end}
  - {id: child, call: {workflow: edges}}
