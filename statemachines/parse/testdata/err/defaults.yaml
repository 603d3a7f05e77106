defaults: {idempotency: safe} #!
steps: [{id: a, lambda: {function: f}}]
