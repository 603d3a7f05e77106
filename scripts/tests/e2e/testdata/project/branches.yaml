steps:
  - id: both
    parallel:
      - steps:
          - id: child
            call: {workflow: echo, input: {word: "${{ input.word }}"}}
      - steps:
          - id: pick
            switch:
              - if: ${{ input.word == "hello" }}
                steps:
                  - id: nap
                    wait: 1s
              - steps:
                  - id: never
                    fail: The wrong case was taken.
  - id: busy
    http: {url: "${{ vars.SHOP }}/busy", headers: {Authorization: "Bearer ${{ secrets.PAY }}"}}
    retry: {delay: 1s, jitter: none}
  - id: gone
    http: {url: "${{ vars.SHOP }}/missing"}
    on_failure:
      output: fallback
output: ["${{ steps.child.output }}", "${{ steps.busy.output.body }}", "${{ steps.gone.output }}"]
