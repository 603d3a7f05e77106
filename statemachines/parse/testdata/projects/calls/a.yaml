steps: [{id: go, call: {workflow: b}}]
