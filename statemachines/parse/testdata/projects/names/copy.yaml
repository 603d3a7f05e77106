name: sync
steps: [{id: a, set: 1}]
