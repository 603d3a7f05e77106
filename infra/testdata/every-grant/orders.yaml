triggers:
  - webhook: {secret: SHOP_HOOK}
  - schedule: {cron: "0 7 * * 1-5", timezone: Europe/Berlin}
  - schedule: {cron: "30 6 1 * 0"}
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
