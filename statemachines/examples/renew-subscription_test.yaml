input: {subscription: S-17, amount: 9.90}
mock:
  charge: {body: {id: pay_1}}

tests:
  - name: an outage delays the charge, and is announced when it begins and ends
    outage: {payments: 5m}
    expect:
      output: {payment: pay_1}
      took: {at_least: 5m, at_most: 6m}
      requests:
        charge: 1
        announce-outage/tell: {with: [{body: {state: down}}, {body: {state: up}}]}

  - name: a run that outwaits max_wait fails, and a replay charges once
    outage: {payments: 20m}
    expect:
      status: failed
      error: {step: charge, category: unavailable, in_doubt: false}
    replay:
      after: 10m
      expect:
        requests: {charge: 1}
