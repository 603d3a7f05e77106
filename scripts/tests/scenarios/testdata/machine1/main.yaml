on_error: alert
steps:
  - {id: first, http: {method: PUT, url: "https://up.example/first"}}
  - {id: ask, gate: {}}
  - id: each
    foreach:
      items: ${{ 1..700 }}
      policy: continue
      steps:
        - {id: send, http: {method: PUT, url: "https://up.example/send", body: "${{ item }}"}}
  - id: both
    parallel:
      - steps: [{id: nap, wait: 1h}]
      - steps:
          - id: route
            switch: [{steps: [{id: sub, call: {workflow: alert}}]}]
  - id: last
    http: {url: "https://up.example/last"}
    on_failure: {when: [404], output: missing}
