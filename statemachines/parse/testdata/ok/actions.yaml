steps:
  - id: read
    http:
      url: ${{ vars.API }}/things
      query: {code: 007, tag: [a, b]}
      headers:
      classify:
        - {if: "${{ response.status == 404 }}", as: success}
        - {if: "${{ response.body?.ok == false }}", as: unavailable}
  - id: token
    http: {method: POST, url: "${{ vars.API }}/token", form: {secret: "${{ secrets.CLIENT }}"}}
    idempotency: safe
    sensitive: true
  - id: write
    if: ${{ steps.token.status == "succeeded" }}
    http:
      method: post
      url: ${{ vars.API }}/things
      headers: {Authorization: "Bearer ${{ steps.token.output.body.token }}"}
      body: {reference: "${{ step.key }}"}
    retry: {retries: 10, delay: 90, multiplier: 1.5, max_delay: 1d, jitter: full, when: [retriable, 409, "423", not_found]}
    timeout: 14m
    idempotency: {header: X-Request-Id, window: 1h, key: "${{ input.order }}", ttl: 7d}
  - id: either
    http: {method: "${{ input.method }}", url: "${{ input.url }}", headers: "${{ input.headers }}"}
  - id: purge
    http: {method: PURGE, url: "https://cache.example"}
    undoes: write
  - id: wire
    http: {method: POST, url: "${{ vars.API }}/wires"}
    idempotency:
      mode: none
      check:
        url: ${{ vars.API }}/wires/${{ step.key }}
        classify: {if: "${{ response.body == [] }}", as: not_found}
  - {id: remember, memory: {op: add, key: 1, value: null, ttl: 1h}}
  - {id: post, slack: {webhook: "${{ secrets.HOOK }}", text: "See ${{ run.url }}"}}
  - {id: mail, email: {from: a@example.com, to: [b@example.com, "${{ input.to }}"], subject: Hello, text: Hello}}
  - {id: fetch, http: {url: "${{ vars.API }}/scan", read: file, query: {filter: {size: [1, 2]}}}}
  - {id: charge, http: {method: POST, url: "${{ vars.API }}/charges", form: {lines: [{sku: a}]}}}
  - id: upload
    http:
      method: POST
      url: ${{ vars.API }}/files
      multipart: {purpose: evidence, doc: {file: "${{ steps.fetch.output.body }}", name: a.pdf}, meta: {pages: 2}}
  - id: letter
    email:
      from: {name: Shop, address: shop@bücher.example}
      to: [{name: "${{ input.name }}", address: "${{ input.to }}"}, b@example.com]
      cc: ${{ input.copies }}
      bcc: c@example.com
      reply_to: {address: d@example.com}
      subject: Hello
      html: <p>${{ input.name }}</p>
      attachments: [{file: "${{ steps.fetch.output.body }}", name: a.pdf}]
  - {id: invoke, lambda: {function: score, payload: "${{ input }}"}}
  - {id: review, dead_letter: {reason: Look, data: [1]}}
  - {id: resize, uses: resize, with: {width: 100}}
