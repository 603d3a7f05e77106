# Every action and every kind of retry, with inline steps that ride along.
timeout: 1h
steps:
  - {id: order, set: 7}
  - id: charge
    http: {method: POST, url: "https://shop.example/charge"}
    retry: {retries: 3, delay: 5s, multiplier: 1.5, max_delay: 1m, jitter: full}
  - id: remember
    memory: {op: set, key: order, value: 7}
    retry: {attempts: 1}
  - {id: chat, slack: {webhook: "${{ secrets.HOOK }}", text: Paid}}
  - {id: mail, email: {from: a@shop.example, to: b@shop.example, subject: Paid, text: Paid}}
  - {id: score, lambda: {function: score}}
  - {id: custom, uses: custom}
  - {id: letter, dead_letter: {reason: Look at this}}
  - {id: note, log: Done}
