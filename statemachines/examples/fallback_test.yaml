workflow: fallback
input: {customer: c-1}
mock:
  personal: {body: [teapot]}
  popular: {body: [mug, tea]}

tests:
  - name: recommends
    expect:
      output: [teapot]
      requests: {popular: 0}

  - name: gives the best sellers when recommendations are slow
    mock:
      personal: {body: [teapot], after: 10s}
    expect:
      output: [mug, tea]
      steps:
        personal: {status: failed, error: timeout}
      took: {at_most: 6s}

  - name: fails when both are down
    mock: {personal: 503, popular: 503}
    expect:
      status: failed
      error: {step: popular, in_doubt: false}
