workflow: guard-a-write
input: {customer: c-1}

tests:
  - name: sends the first run's gift
    expect:
      status: succeeded
      requests: {send: 1}

  - name: leaves the gift to the run that came first
    memory: {"welcome-gift:c-1": an-earlier-run}
    expect:
      output: {sent_by: an-earlier-run}
      steps: {send: skipped}

  - name: keeps its claim through a failure and a replay from the start
    mock:
      send: [503, 503, 503, 201]
    expect:
      status: failed
      error: {step: send, in_doubt: true}
    replay:
      from: start
      expect:
        status: succeeded
        requests:
          send: {count: 4, same_key: true}
