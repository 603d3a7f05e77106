workflow: dead-letter-review
input:
  contact: {email: not an address}

tests:
  - name: adds a contact
    mock:
      create: {status: 201, body: {id: 17}}
    expect:
      output: {created: 17}
      dead_letters: 0

  - name: sets a rejected contact aside
    mock:
      create: {status: 422, body: {error: bad email}}
    expect:
      status: succeeded
      output: {review: {$any: true}}
      dead_letters:
        - reason: bad email
          data: {email: not an address}
          error: {step: create, status: 422}

  - name: fails in an outage, which a replay can mend
    mock: {create: 503}
    expect:
      status: failed
      error: unavailable
      dead_letters: 0
