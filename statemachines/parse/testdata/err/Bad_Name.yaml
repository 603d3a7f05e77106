steps: [{id: a, set: 1}] #!
