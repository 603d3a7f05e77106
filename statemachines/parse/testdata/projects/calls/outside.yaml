on_error: nobody
steps:
  - {id: into, call: {workflow: a}}
  - {id: slip, call: {workflow: paymnet}}
  - id: pay
    call: {workflow: payment}
    on_failure: {steps: [{id: again, call: {workflow: payment}}]}
