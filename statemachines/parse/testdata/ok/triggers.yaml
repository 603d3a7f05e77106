name: nightly
input:
  type: object
  required: [order]
  properties:
    order: {$ref: "#/$defs/order"}
  $defs:
    order: {type: [string, number]}
triggers:
  - webhook: {secret: HOOK, dedupe: "${{ input.order }}"}
  - schedule: {cron: "0 7 * * 1-5", timezone: Europe/Berlin, input: {order: 19.90}}
  - schedule: {cron: 0 0 1 * *, input: {order: monthly}}
timeout: 1h
on_error: flow
steps:
  - &first {id: one, http: {url: "https://api.example"}, retry: {attempts: 1}}
  - {<<: *first, id: two}
