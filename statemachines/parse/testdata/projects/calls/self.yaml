steps: [{id: go, call: {workflow: self}}]
