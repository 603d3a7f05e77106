tests:
  - name: goes on from the page that failed
    mock:
      page: [{body: {products: [a], next: 2}}, 400, {body: {products: [b]}}]
    expect:
      status: failed
      error: {step: "pages[1].page"}
    replay:
      expect:
        output: {pages: 2}
        requests:
          store: {with: [{body: [a]}, {body: [b]}]}
