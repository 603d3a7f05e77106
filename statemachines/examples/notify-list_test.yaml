workflow: notify-list
input:
  customers: [c-1, c-2, c-3]
  message: We have moved.

tests:
  - name: notifies everyone through a rate limit
    mock:
      send: [429, 202]
    expect:
      output: {sent: 3, failed: 0}
      attempts: {send: 6}

  - name: sets one bad recipient aside, and a replay sends only that one
    mock:
      notify[1].send: [404, 202]
    expect:
      status: succeeded
      output: {sent: 2, failed: 1}
      dead_letters:
        - error: {step: "notify[1].send", category: not_found}
    replay:
      expect:
        output: {sent: 3, failed: 0}
        requests: {send: 4}
        dead_letters: 0
