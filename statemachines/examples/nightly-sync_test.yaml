workflow: nightly-sync
memory: {"nightly-sync:since": "2027-01-03T03:15:00Z"}
mock:
  changed:
    body:
      customers: [{id: 1}, {id: 2}, {id: 3}]

tests:
  - name: copies what changed since the last good night
    expect:
      output: {copied: 3}
      handler: false
      steps: {advance: succeeded}
      requests:
        changed: {with: {query: {changed_since: "2027-01-03T03:15:00Z"}}}

  - name: keeps the mark and tells on-call when the CRM stays down
    mock:
      copy[1].put: 503
    expect:
      status: failed
      attempts: {"copy[1].put": 5}
      steps: {advance: not_reached}
      handler:
        status: succeeded
        input: {error: {step: "copy[1].put", attempts: 5}}
      requests:
        alert-oncall/mail: {with: {subject: "nightly-sync failed at copy[1].put (unavailable)"}}
    replay:
      mock: {put: 200}
      expect:
        output: {copied: 3}
        attempts: {changed: 1, "copy[0].put": 1, "copy[1].put": 6}

  - name: gives up after two hours
    mock:
      changed: {status: 429, headers: {Retry-After: 10800}}
    expect:
      status: failed
      error: {step: changed, category: timeout}
      took: {at_least: 2h, at_most: 2h1m}
      handler: succeeded

  - name: leaves a dead letter when the alert fails too
    mock:
      changed: 401
      alert-oncall/mail: {fail: auth}
    expect:
      status: failed
      handler: failed
      dead_letters:
        - reason: the error handler alert-oncall failed
