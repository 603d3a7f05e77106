input:
  type: object
  required: order #!
  properties:
    order: {type: text} #!
    type: {x-unit: kg, default: {any: 1}, enum: [{any: 1}]}
    lines: {items: {anyOf: [{minimun: 1}]}} #!
    note: {$rfe: "#/$defs/note"} #!
  amount: number #!
  additionalProperites: false #!
steps: [{id: a, set: 1}]
