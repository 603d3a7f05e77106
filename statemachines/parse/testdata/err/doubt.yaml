steps:
  - id: pay
    http: &post {method: POST, url: "https://a.example"}
    on_failure: {steps: [{id: pay_elsewhere, http: *post}]} #!
  - id: batch
    foreach: {items: [1], steps: [{id: row, http: *post}]}
    on_failure:
      steps: #!
        - {id: pick, switch: [{steps: [{id: mail, email: {from: a@example.com, to: b@example.com, subject: s, text: t}}]}]}
      then: end
  - {id: chosen, http: *post, on_failure: {when: [retriable], steps: [{id: a, http: *post}]}}
  - {id: outward, http: *post, on_failure: {then: fail, steps: [{id: b, http: *post}]}}
  - {id: sorted, http: *post, on_failure: [{when: in_doubt, then: fail}, {steps: [{id: c, http: *post}]}]}
  - {id: held, http: *post, idempotency: none, on_failure: {steps: [{id: d, http: *post}]}}
  - {id: read, http: &get {url: "https://a.example"}, on_failure: {steps: [{id: e, http: *post}]}}
  - {id: looks, http: *post, on_failure: {steps: [{id: f, http: *get}]}}
