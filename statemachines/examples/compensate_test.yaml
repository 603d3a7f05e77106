workflow: compensate
input: {order: A-1, slot: monday-9}
mock:
  hold: {status: 201, body: {id: hold-1}}

tests:
  - name: books a courier
    mock:
      book: {status: 201, body: {courier: bike}}
    expect:
      output: {courier: bike}
      steps: {release: not_reached}

  - name: gives the slot back when no courier takes the job
    mock:
      book: [409, 201]
    expect:
      status: failed
      error: {step: book, status: 409}
      steps: {hold: undone}
    replay:
      expect:
        status: succeeded
        requests:
          hold: {count: 2, same_key: false}

  - name: takes a hold that is already gone as given back
    mock: {book: 422, release: 404}
    expect:
      status: failed
      error: {step: book}
      steps: {release: succeeded, hold: undone}

  - name: keeps the slot while the booking is in doubt
    mock:
      book: {fail: timeout}
    expect:
      status: failed
      error: {step: book, category: unknown_outcome, in_doubt: true}
      steps: {hold: succeeded, book: unknown, release: not_reached}
      requests: {book: 1}
