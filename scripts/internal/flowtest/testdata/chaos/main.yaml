steps:
  - id: look
    http: {url: "https://shop.example"}
    on_failure:
      - when: [retriable]
      - when: [not_found]
        steps: [{id: tell, slack: {webhook: "${{ secrets.HOOK }}", text: gone}}]
        then: fail
  - {id: keyed, http: {method: POST, url: "https://shop.example"}, idempotency: key}
  - {id: careful, http: {method: POST, url: "https://shop.example"}}
  - {id: bare, http: {method: POST, url: "https://shop.example"}, idempotency: none}
  - id: checked
    http: {method: POST, url: "https://shop.example"}
    idempotency: {mode: none, check: {url: "https://shop.example"}}
output: ${{ steps.checked.output.body.id }}
