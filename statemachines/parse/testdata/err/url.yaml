steps:
  - id: joined
    http:
      url: ${{ input.base }}${{ input.path }} #!
  - {id: hook, slack: {webhook: "${{ input.base }}${{ input.path ?? '/a' }}", text: hi}} #!
  - {id: broken, http: {url: "${{ input.base }}${{ 1 + }}"}} #!
  - {id: as_one, http: {url: "${{ input.base + input.path }}"}}
  - {id: segment, http: {url: "${{ input.base }}/${{ input.a }}${{ input.b }}"}}
