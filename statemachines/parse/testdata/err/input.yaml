input:
  type: object
  required: order #!
  properties:
    order: {type: text} #!
  amount: number #!
  additionalProperites: false #!
steps: [{id: a, set: 1}]
