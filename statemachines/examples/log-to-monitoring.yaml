# Use as `on_error` to count failures in a monitoring service, where dashboards and alerts live.
description: Send a failed run to the monitoring service as an event.

steps:
  - id: report
    http:
      method: POST
      url: ${{ vars.MONITOR }}/events
      headers:
        Authorization: Bearer ${{ secrets.MONITOR_TOKEN }}
      body:
        level: error
        message: ${{ input.error.message }}
        link: ${{ input.run.url }}
        tags:
          workflow: ${{ input.run.workflow }}
          step: ${{ input.error.step }}
          category: ${{ input.error.category }}
          in_doubt: ${{ input.error.in_doubt }}
    # A second copy of an event does no harm.
    idempotency: safe
    retry: {attempts: 6, delay: 5s}
