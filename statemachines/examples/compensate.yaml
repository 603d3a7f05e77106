# Use when an earlier write must be taken back if a later one is refused.
description: Hold a delivery slot, and give it back if no courier takes the job.
input:
  type: object
  required: [order, slot]

steps:
  - id: hold
    http:
      method: POST
      url: ${{ vars.SHOP }}/slots/${{ input.slot }}/holds
      body:
        order: ${{ input.order }}

  - id: book
    http:
      method: POST
      url: ${{ vars.SHOP }}/couriers/bookings
      body:
        hold: ${{ steps.hold.output.body.id }}
    # After a booking in doubt the hold stays, since a courier may be on the way.
    on_failure:
      when: [refused]
      steps:
        # `undoes` tells a replay to take a new hold, under a new key.
        - id: release
          http:
            method: DELETE
            url: ${{ vars.SHOP }}/holds/${{ steps.hold.output.body.id }}
            classify:
              - if: ${{ response.status == 404 }}
                as: success
          undoes: hold
      then: fail

output: ${{ steps.book.output.body }}
