steps: [{id: go, call: {workflow: c}}]
