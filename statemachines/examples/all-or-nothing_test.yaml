workflow: all-or-nothing
input:
  prices: [{sku: tea, price: 4.50}, {sku: mug, price: 12}, {sku: pot, price: -1}]
mock:
  open: {status: 201, body: {id: list-1}}

tests:
  - name: publishes when every row is in
    expect:
      status: succeeded
      output: {published: 3}
      requests: {stage: 3, publish: 1}

  - name: publishes nothing when a row is refused, and resumes with that row
    mock:
      rows[2].stage: {status: 422, body: {error: negative price}, after: 1s}
    expect:
      status: failed
      error: {step: "rows[2].stage", category: bad_request}
      log: "Nothing was published: 2 of 3 rows"
      requests: {publish: 0}
    replay:
      edit:
        rows[2].stage: {body: {price: 30}}
      mock:
        stage: 200
      expect:
        status: succeeded
        requests:
          open: 1
          stage: 4
          rows[2].stage: {with: [{body: {price: -1}}, {body: {price: 30}}]}
          publish: 1
