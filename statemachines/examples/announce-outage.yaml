# Use as a service's `on_outage`, to hear of an outage once and not once for each run.
description: Tell monitoring that a service has gone down, or is up again.

steps:
  - id: tell
    http:
      method: PUT
      url: ${{ vars.MONITOR }}/services/${{ input.service }}
      body:
        state: ${{ input.state }}
        since: ${{ input.since }}
        parked: ${{ input.waiting }}
        cause: ${{ input.error?.message }}
