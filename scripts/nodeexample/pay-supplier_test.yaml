# A node without a mock runs for real: here check-iban does, and transfer never.
workflow: pay-supplier
tests:
  - name: tidies the account number, and retries a lost answer
    input: {iban: de89 3704 0044 0532 0130 00, cents: 1250}
    mock:
      pay: [{fail: network}, {output: {id: t-1}}]
    expect:
      status: succeeded
      output: {iban: DE89370400440532013000, transfer: t-1}
      attempts: {pay: 2}

  - name: pays nothing to a number with a typo
    input: {iban: DE89 3704 0044 0532 0130 01, cents: 1250}
    mock:
      pay: [{output: {id: t-1}}]
    expect:
      status: failed
      error: {step: account, category: bad_request}
      attempts: {account: 1, pay: 0}
