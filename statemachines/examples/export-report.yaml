# Use when a service takes a job, and must be asked until that is done.
description: Have the shop export a month's orders, and upload the file to the CRM.

steps:
  - id: job
    http: {method: PUT, url: "${{ vars.SHOP }}/exports/${{ input.month }}"}

  - id: poll
    repeat:
      steps:
        - id: state
          http: {url: "${{ vars.SHOP }}/exports/${{ input.month }}"}
      until: ${{ steps.state.output.body.done }}
      every: 30s
      max: 120

  - id: fetch
    http: {url: "${{ steps.poll.output.last.body.url }}", read: file}

  - id: upload
    http:
      method: PUT
      url: ${{ vars.CRM }}/reports/${{ input.month }}
      body: ${{ steps.fetch.output.body }}
