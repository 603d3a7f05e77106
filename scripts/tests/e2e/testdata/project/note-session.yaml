input: {type: object, required: [run]}
steps:
  - {id: note, set: noted}
