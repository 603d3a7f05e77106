# Use when a list comes in pages, and a slow night must not meet the next one.
description: Copy every product from the shop to the CRM, each night.
triggers:
  - schedule: {cron: "30 2 * * *"}
concurrency: {overflow: skip}

steps:
  # A replay goes on from the page that failed.
  - id: pages
    repeat:
      steps:
        - id: page
          http:
            url: ${{ vars.SHOP }}/products
            query:
              after: ${{ previous?.page.output.body.next }}
        - id: store
          http:
            method: PUT
            url: ${{ vars.CRM }}/products
            body: ${{ steps.page.output.body.products }}
      until: ${{ steps.page.output.body.next == nil }}
      max: 5000

output:
  pages: ${{ steps.pages.output.rounds }}
