concurrency: {key: "${{ input.account }}"}
steps:
  - id: both
    repeat:
      steps:
        - {id: heard, await: {event: go, key: "${{ input.n }}"}}
      until: ${{ previous != nil }}
  - {id: pass_on, emit: {event: go, key: "${{ input.n + 1 }}", data: "from the run before"}}
output: ${{ steps.both.output.results }}
