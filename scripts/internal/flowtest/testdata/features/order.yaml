on_error: alarm
steps:
  - id: each
    foreach:
      items: ${{ input.parcels }}
      steps:
        - id: deliver
          call: {workflow: parcel, input: {to: "${{ item }}"}}
output: ${{ map(steps.each.output.results, .output) }}
