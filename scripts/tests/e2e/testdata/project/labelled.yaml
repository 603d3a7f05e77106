labels: {order: "${{ input.order }}"}
steps:
  - {id: keep, set: "${{ repeat(input.order, 5000) }}"}
  - {id: stop, fail: no luck}
