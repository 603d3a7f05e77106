steps:
  - {id: first, set: 1}
  - id: a
    fail: x
    on_failure:
      - then: first #!
      - then: a #!
      - then: inner #!
      - then: contniue #!
      - then: lsat #!
      - when: [] #!
      - when: [not-found] #!
      - {id: alert, log: x} #!
  - id: box
    switch:
      - steps: [{id: inner, fail: x, on_failure: {then: last}}] #!
  - {id: last, set: "${{ steps.alert.status }}"}
