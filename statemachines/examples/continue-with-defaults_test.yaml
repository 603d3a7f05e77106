workflow: continue-with-defaults
input: {euros: 10}

tests:
  - name: uses today's rate
    mock:
      rates: {body: {USD: 1.25}}
    expect:
      output: {dollars: 12.5, estimated: false}

  - name: uses the standing rate in an outage
    mock:
      rates: [{fail: network}, {status: 503}]
    expect:
      output: {dollars: 11, estimated: true}
      attempts: {rates: 2}

  - name: does not hide a revoked key
    mock: {rates: 401}
    expect:
      status: failed
      error: {step: rates, category: auth}
      attempts: {rates: 1}
