timeout: 30d
steps:
  - id: both
    parallel:
      - steps: [{id: ask, gate: {prompt: "Go?", timeout: 60d}}]
      - steps: [{id: book, http: {method: POST, url: "${{ vars.API }}"}, retry: {attempts: 2, delay: 1h}}]
output: ${{ run.url }}
