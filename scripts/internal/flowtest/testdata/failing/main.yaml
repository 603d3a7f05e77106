steps:
  - {id: ship, http: {method: POST, url: "https://shop.example/ship", body: {order: 7}}, idempotency: key}
  - {id: note, log: shipped}
output: ${{ steps.ship.output.body }}
