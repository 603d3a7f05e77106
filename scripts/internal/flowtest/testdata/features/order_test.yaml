input: {parcels: [a, b, c]}
mock:
  send: {body: shared}
tests:
  - name: a step without a mock of its own has the file's
    expect: {output: [shared, shared, shared], handler: false}
  - name: the most precise mock wins
    mock:
      each[1].deliver/send: {body: by path}
      parcel/send: {body: by workflow}
    expect:
      output: [by workflow, by path, by workflow]
      requests:
        each[2].deliver/send: {count: 1, with: {body: {to: c}}}
  - name: each item goes through the answers by itself
    mock:
      send: [503, {body: late}]
    expect:
      output: [late, late, late]
      attempts: {send: 6, "each[0].deliver/send": 2}
      requests:
        send: {same_key: false}
  - name: the handler is mocked, and a replay's mock hides a more precise one
    mock:
      each[2].deliver/send: {status: 422, after: 5s}
      page: [500, 200]
    expect:
      status: failed
      error: {step: "each[2].deliver", status: 422}
      handler: {workflow: alarm, status: succeeded}
      requests:
        page: {count: 2, with: {text: "each[2].deliver failed"}}
    replay:
      mock:
        send: {body: mended}
      expect: {output: [shared, shared, mended], handler: false, attempts: {send: 4}}
  - name: a call is mocked as a whole
    mock:
      deliver: {output: stood in}
      each[2].deliver: [{fail: unavailable, after: 1s}, {output: later}]
    expect:
      status: failed
      error: {step: "each[2].deliver", category: unavailable, in_doubt: true}
      steps: {"each[0].deliver": {input: {to: a}}, send: not_reached}
    replay:
      expect: {output: [stood in, stood in, later]}
