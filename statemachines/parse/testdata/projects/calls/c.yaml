steps: [{id: x, fail: x, on_failure: {steps: [{id: go, call: {workflow: a}}]}}]
