# A failure path for each `then`, and a jump to a step that would otherwise ride along.
steps:
  - id: fetch
    http: {url: "https://shop.example/stock"}
    on_failure:
      - {when: [404], then: last_word}
      - {when: [410], then: end}
      - {when: [auth], steps: [{id: alert, log: No access}], then: fail}
      - {output: 0}
  - {id: refuse, if: "${{ input.bad }}", fail: Bad input}
  - {id: last_word, log: Done}
