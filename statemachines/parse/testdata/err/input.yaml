input:
  type: object
  required: order #!
  properties:
    order: {type: text} #!
steps: [{id: a, set: 1}]
