on_error: file-for-review
steps:
  - id: notify
    foreach:
      items: ${{ input.customers }}
      policy: fail_fast
      # One at a time, so that the same items are left over on both engines.
      concurrency: 1
      steps:
        - id: send
          http: {method: POST, url: "${{ vars.SHOP }}/notify", body: {customer: "${{ item }}"}}
