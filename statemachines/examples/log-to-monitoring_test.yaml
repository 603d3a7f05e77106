workflow: log-to-monitoring
secrets: {MONITOR_TOKEN: token-for-tests}
input:
  error: {step: charge, category: timeout, message: no answer within 2s, in_doubt: true}
  run: {workflow: checkout, url: "https://reprise.example/runs/1"}

tests:
  - name: reports through an outage
    mock:
      report: [{fail: timeout}, 502, 503, 202]
    expect:
      status: succeeded
      requests:
        report:
          count: 4
          with:
            headers: {Authorization: Bearer token-for-tests}
            body:
              tags: {workflow: checkout, step: charge, category: timeout, in_doubt: true}

  - name: keeps a rejected token out of the error
    mock:
      report: {status: 401, body: token-for-tests has expired}
    expect:
      status: failed
      error: {category: auth, message: "[secret] has expired"}
