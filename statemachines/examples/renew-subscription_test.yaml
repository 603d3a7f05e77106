input: {subscription: S-17, amount: 9.90}
mock:
  charge: {body: {id: pay_1}}

tests:
  - name: an outage delays the charge, and is announced when it begins and ends
    outage: {payments: 10m}
    expect:
      output: {payment: pay_1}
      took: {at_least: 10m, at_most: 11m}
      requests:
        charge: 1
        announce-outage/tell: [{body: {state: down}}, {body: {state: up}}]

  - name: a run that outwaits max_wait fails, and a replay charges once
    outage: {payments: 7h}
    expect:
      status: failed
      error: {step: charge, category: unavailable, in_doubt: false}
    replay:
      after: 2h
      expect:
        requests: {charge: 1}
