triggers:
  - webhook: {secret: SHOP_HOOK}
  - schedule: {cron: "0 7 * * 1-5", timezone: Europe/Berlin}
  - schedule: {cron: "30 6 1 * 0"}
  - queue: {}
  - queue: {arn: "arn:aws:sqs:us-east-1:123456789012:inbox"}
  - event: {bus: orders, pattern: {source: [shop], detail: {total: [{numeric: [">", 9.5]}]}}}
steps:
  - id: charge
    http:
      url: https://shop.example/balance
      headers: {Authorization: "Bearer ${{ secrets.PAY }}"}
  - id: resize
    lambda: {function: "${{ vars.RESIZER }}"}
  - id: audit
    lambda: {function: "arn:aws:lambda:eu-west-1:210987654321:function:audit"}
  - id: chosen
    lambda: {function: "${{ input.function }}"}
  - id: mail
    email: {from: "${{ vars.SENDER }}", to: "${{ input.to }}", subject: Hello, text: Hello}
  - {id: queue, sqs: {queue: outbox, body: Hello}}
  - {id: far_queue, sqs: {queue: "https://sqs.eu-west-1.amazonaws.com/210987654321/far", body: Hello}}
  - {id: topic, sns: {topic: "arn:aws:sns:eu-west-1:210987654321:news", message: Hello}}
  - {id: bus, eventbridge: {bus: orders, source: shop, type: paid}}
  - {id: get, s3: {op: get, bucket: reports, key: "in/${{ vars.RESIZER }}/${{ input.id }}.csv"}}
  - {id: put, s3: {op: put, bucket: reports, key: latest.csv, body: Hello}}
  - {id: delete, s3: {op: delete, bucket: reports, key: old.csv}}
