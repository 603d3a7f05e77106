steps:
  - {id: a, http: &post {method: POST, url: "https://a.example"}, idempotency: never} #!
  - {id: b, http: *post, idempotency: {window: 1h, check: {url: "https://a.example"}}} #!
  - {id: c, http: *post, idempotency: {mode: none, check: {url: "https://a.example", method: POST}}} #!
  - {id: d, http: *post, idempotency: {mode: none, header: X-Key}} #!
  - {id: e, http: *post, idempotency: {ttl: 1h}} #!
  - {id: f, http: *post, idempotency: {key: ""}} #!
  - {id: g, http: *post, idempotency: {key: input.order}} #!
  - {id: h, http: {url: "https://a.example"}, idempotency: {key: "${{ input.order }}"}} #!
  - {id: i, dead_letter: {reason: x}, idempotency: key} #!
  - {id: j, set: 1}
  - {id: k, http: *post, undoes: j} #!
  - {id: l, http: *post, undoes: m} #!
  - {id: m, http: *post, undoes: nowhere} #!
  - id: n
    http: *post
    idempotency:
      mdoe: none #!
      check: {url: "https://a.example"}
  - {id: o, http: *post, idempotency: {check: {url: "https://a.example"}}}
  - {id: p, http: *post, idempotency: {key: [refund, 7]}} #!
  - {id: q, dead_letter: {reason: x}, idempotency: careful} #!
