tests:
  - name: actions without mocks succeed, and memory and Go nodes run
    memory: {k: [1]}
    expect: {output: [200, null, [1], 42]}
  - name: any action can be mocked
    mock:
      invoke: [{fail: rate_limited}, {output: {$ref: own}}]
      read: {output: {value: mocked}}
      twice: {output: 0}
    expect: {output: [200, {$ref: own}, mocked, 0]}
  - name: an email is checked
    input: {to: nobody}
    expect: {status: failed, error: {step: mail, category: bad_request}}
