input: {order: A-1, amount: 20}
mock:
  intent: {body: {id: pi_1}}

tests:
  - name: ships once its own payment has come
    events:
      - {event: payment, key: pi_2, data: {charge: ch_2}}
      - {event: payment, key: pi_1, data: {charge: ch_1}, after: 20m}
    expect:
      took: {at_least: 20m}
      requests:
        ship: {count: 1, with: {body: {payment: ch_1}}}

  - name: ships nothing while it waits
    expect: {status: waiting, requests: {ship: 0}}

  - name: gives up after an hour
    mock:
      paid: {fail: timeout}
    expect:
      output: {shipped: false}
