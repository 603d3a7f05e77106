tests:
  - name: passes the charge on under the payment's id
    input: {type: payment_intent.succeeded, data: {object: {id: pi_1, latest_charge: ch_1}}}
    expect:
      requests:
        pass_on: {count: 1, with: {key: pi_1, data: {charge: ch_1}}}
