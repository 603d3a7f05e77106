mock:
  checked: {body: {id: 1}}
tests:
  - name: calm
  - name: outage
    mock: {look: 503}
