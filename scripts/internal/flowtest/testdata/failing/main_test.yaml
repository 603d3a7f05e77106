workflow: main
tests:
  - name: passes
  - name: values
    mock:
      ship: [503, {fail: timeout}, {body: {parcel: 9007199254740993, size: 1.50, extra: true, tags: [a]}}]
    expect:
      attempts: {ship: 2}
      output:
        parcel: 9007199254740992
        size: 1.5
        missing: null
        tags: [a, b]
  - name: everything <else>
    expect:
      status: failed
      error: {category: auth}
      steps: {note: skipped}
      requests:
        ship: {count: 2, same_key: false, with: {body: {order: "7"}}}
      dead_letters: [{reason: lost}]
      handler: succeeded
      log: delivered
      took: {at_least: 1m}
  - name: no expectation means success
    mock: {ship: {status: 402, body: "no\e[31m funds"}}
  - name: a replay that is refused
    replay: {from: nowhere}
  - name: a start that is not refused
    expect: {refused: schema}
