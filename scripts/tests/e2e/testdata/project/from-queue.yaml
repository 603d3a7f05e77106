triggers:
  - queue: {arn: "arn:aws:sqs:us-east-1:123456789012:inbox.fifo"}
  - queue: {}
  - event: {pattern: {source: [shop]}}
input: {type: object}
concurrency: {key: "${{ trigger.group ?? 'none' }}"}
steps:
  - {id: seen, set: "${{ [trigger.kind, trigger.group, input.n ?? input.detail.n] }}"}
