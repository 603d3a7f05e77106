workflow: refund
input: {order: A-1, amount: 20}

tests:
  - name: refunds once approved
    mock:
      ask: {approve: true, by: finance, after: 2h}
    expect:
      status: succeeded
      output: {refunded: true, approved_by: finance}
      requests:
        refund: {count: 1, with: {body: {order: A-1, amount: 20}}}

  - name: sends nothing while it waits
    expect:
      status: waiting
      requests: {refund: 0}

  - name: ends well on a no
    mock:
      ask: {approve: false, comment: already refunded}
    expect:
      status: succeeded
      output: {refunded: false}
      requests: {refund: 0}

  - name: fails after three days of silence
    mock:
      ask: {fail: timeout}
    expect:
      status: failed
      error: {step: ask, category: timeout}
      took: {at_least: 3d}

  - name: keeps the approval when the shop is down
    mock:
      ask: [{approve: true}, {approve: false}]
      refund: [503, 503, 503, 200]
    expect:
      status: failed
      error: {step: refund, category: unavailable}
    replay:
      expect:
        output: {refunded: true, approved_by: test}
        requests:
          refund: {count: 4, same_key: true}
