workflow: payout
input: {account: acct-7, amount: 120}

tests:
  - name: waits as long as a refusal asks, and pays
    mock:
      pay: [{status: 429, headers: {Retry-After: 90}}, {status: 201}]
    expect:
      status: succeeded
      attempts: {pay: 2}
      took: {at_least: 90s}

  - name: never pays again by itself after a timeout
    mock:
      pay: {fail: timeout}
    expect:
      status: failed
      error: {category: unknown_outcome, in_doubt: true}
      steps: {pay: unknown}
    replay:
      - expect: {refused: resolve}
      - resolve:
          pay: {applied: true, output: {body: {id: po-1}}}
        expect:
          status: succeeded
          output: {body: {id: po-1}}
          requests: {pay: 1}

  - name: pays once someone finds that the first try did nothing
    mock:
      pay: [{status: 500}, {status: 201}]
    expect:
      status: failed
      steps: {pay: unknown}
    replay:
      resolve:
        pay: {applied: false}
      expect:
        status: succeeded
        requests: {pay: 2}
