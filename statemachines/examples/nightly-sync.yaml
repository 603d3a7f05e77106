# Use when a scheduled job must pick up where the last good one stopped.
description: Copy the customers that changed from the shop to the CRM, each night.
triggers:
  - schedule: {cron: "15 4 * * *", timezone: Europe/Berlin}
timeout: 2h
on_error: alert-oncall
defaults:
  retry: {attempts: 5, delay: 10s}

steps:
  - id: mark
    memory: {op: get, key: "nightly-sync:since"}

  - id: changed
    http:
      url: ${{ vars.SHOP }}/customers
      query:
        changed_since: ${{ steps.mark.output.value ?? "1970-01-01T00:00:00Z" }}

  - id: copy
    foreach:
      items: ${{ steps.changed.output.body.customers }}
      key: ${{ item.id }}
      steps:
        - id: put
          http:
            method: PUT
            url: ${{ vars.CRM }}/customers/${{ item.id }}
            body: ${{ item }}
          # Putting the same record twice changes nothing.
          idempotency: safe

  # The mark moves last, so the night after a failure covers both.
  - id: advance
    memory: {op: set, key: "nightly-sync:since", value: "${{ run.started_at }}"}

output:
  copied: ${{ steps.copy.output.total }}
