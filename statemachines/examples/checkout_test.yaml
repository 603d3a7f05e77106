workflow: checkout
input: {order: A-1, amount: 49.90}
mock:
  reserve: {status: 201, body: {id: res-1}}
  charge: {status: 201, body: {id: pay-1}}
  ship: {status: 201, body: {parcel: 7}}

tests:
  - name: ships a paid order
    expect:
      status: succeeded
      output: {order: A-1, payment: pay-1, shipment: {parcel: 7}}
      requests:
        charge: {count: 1, with: {body: {amount: 49.90, reservation: res-1}}}

  - name: asks again under the same key when the payment times out
    mock:
      charge: [{fail: timeout}, {status: 201, body: {id: pay-1}}]
    expect:
      status: succeeded
      requests:
        charge: {count: 2, same_key: true}

  - name: gives the goods back when the card is declined
    mock:
      charge: {status: 402, body: {error: card declined}}
    expect:
      status: failed
      error: {step: charge, status: 402, message: card declined, in_doubt: false}
      steps: {reserve: undone, ship: not_reached}
      requests:
        release: {with: {method: DELETE, url: {$contains: /reserve/res-1}}}
    replay:
      mock:
        reserve: {status: 201, body: {id: res-2}}
        charge: {status: 201, body: {id: pay-2}}
      expect:
        status: succeeded
        requests:
          reserve: {count: 2, same_key: false}
          charge: {with: [{body: {reservation: res-1}}, {body: {reservation: res-2}}]}

  - name: resumes at shipping, and charges once
    mock:
      ship: {status: 503}
    expect:
      status: failed
      error: {step: ship, category: unavailable, in_doubt: true}
      attempts: {ship: 3}
    replay:
      mock:
        ship: {status: 201, body: {parcel: 7}}
      expect:
        preview: {reuse: [reserve, charge], run: [ship]}
        status: succeeded
        requests:
          charge: 1
          ship: {count: 4, same_key: true}

  - name: refuses an order without an amount
    input: {order: A-1}
    expect: {refused: amount}
