description: What scripts/smoke runs. It reaches nothing but the stack itself.
input:
  type: object
  required: [url]
concurrency: {key: "${{ run.id }}"}

steps:
  - id: remember
    memory: {op: add, key: "reprise-smoke-test/${{ run.id }}", value: true, ttl: 1h}
    sensitive: true
  - id: pause
    wait: 1s
  - id: each
    foreach:
      items: [1, 2, 3]
      steps:
        - id: double
          set: ${{ item * 2 }}
  - id: rounds
    repeat:
      steps:
        - {id: tell, emit: {event: reprise-smoke-test, key: "${{ run.id }}/${{ index }}", data: "${{ index }}"}}
        - {id: hear, await: {event: reprise-smoke-test, key: "${{ run.id }}/${{ index }}", timeout: 1m}}
      until: ${{ steps.hear.output == 1 }}
  - id: ask
    gate: {prompt: The smoke test approves this itself., timeout: 10m}
  - id: fetch
    http: {url: "${{ input.url }}"}
    retry: {attempts: 2, delay: 1s, when: [404]}

output:
  items: ${{ steps.each.output.succeeded }}
  health: ${{ steps.fetch.output.body.status }}
