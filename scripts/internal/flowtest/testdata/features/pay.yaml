steps:
  - id: login
    http: {url: "${{ vars.API }}/token"}
    sensitive: true
  - id: pay
    http:
      method: POST
      url: ${{ vars.API }}/pay
      headers: {Authorization: "${{ steps.login.output.body.grant.text }}"}
      classify: [{if: "${{ response.body?.ok == false }}", as: rejected}]
    idempotency:
      mode: none
      check: {url: "${{ vars.API }}/payments/${{ step.key }}"}
