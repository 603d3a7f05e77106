mock:
  login: {body: {grant: {text: abc}}}
tests:
  - name: a check finds the payment
    mock:
      pay: {fail: network}
      pay.check: {body: {id: 12345678901234567890.10}}
    expect:
      output: {$contains: {body: {id: 12345678901234567890.1}}}
      requests: {pay: 1, pay.check: 1}
      steps: {login: {output: "[secret]"}}
  - name: a check finds none
    mock: {pay: [503, {status: 201, headers: {Location: /pay/1}}], pay.check: 404}
    expect:
      output: {status: 201, headers: {location: /pay/1}, body: null}
  - name: a check cannot tell
    mock: {pay: {fail: crash}, pay.check: 500}
    expect: {status: failed, error: unknown_outcome}
  - name: a doubt can be ruled out
    mock:
      pay: [{fail: network, in_doubt: false, retry_after: 1h}, {}]
    expect: {status: succeeded, requests: {pay: 2, pay.check: 0}, took: {at_least: 1h}}
  - name: a response is classified
    mock:
      pay: {body: {ok: false}}
      pay.check: 404
    expect: {status: failed, error: {category: rejected, status: 200}}
  - name: a request that cannot be built fails as in production
    vars: {API: nowhere}
    expect: {status: failed, error: {step: login, category: bad_request, message: url must start}, requests: {login: 0}}
