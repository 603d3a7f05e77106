# Use when items are independent: one bad recipient must not keep the news from the rest.
description: Notify each customer on a list. One that fails becomes a dead letter.
input:
  type: object
  required: [customers, message]
  properties:
    customers: {type: array}
    message: {type: string}

steps:
  - id: notify
    foreach:
      items: ${{ input.customers }}
      policy: continue
      concurrency: 5
      steps:
        - id: send
          http:
            method: POST
            url: ${{ vars.SHOP }}/notify
            body:
              customer: ${{ item }}
              message: ${{ input.message }}

output:
  sent: ${{ steps.notify.output.succeeded }}
  failed: ${{ steps.notify.output.failed }}
