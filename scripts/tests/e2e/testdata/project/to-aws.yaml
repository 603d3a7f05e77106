steps:
  - {id: queue, sqs: {queue: outbox.fifo, group: a, body: {n: 1}, attributes: {kind: order, size: 3}}}
  - {id: topic, sns: {topic: "arn:aws:sns:us-east-1:123456789012:news", message: Hello, subject: Hi}}
  - {id: bus, eventbridge: {source: shop, type: paid, detail: {n: 1}}}
  - {id: put, s3: {op: put, bucket: reports, key: "daily/${{ run.id }}", body: {n: 1}}}
  - {id: get, s3: {op: get, bucket: reports, key: "daily/${{ run.id }}"}}
  - {id: delete, s3: {op: delete, bucket: reports, key: "daily/${{ run.id }}"}}
  - id: gone
    s3: {op: get, bucket: reports, key: "daily/${{ run.id }}"}
    on_failure: {output: "${{ [steps.get.output.body, error.category] }}"}
