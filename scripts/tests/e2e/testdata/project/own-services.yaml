steps:
  - id: token
    lambda: {function: mirror, payload: {token: "${{ input.token }}"}}
    sensitive: true
  - id: use
    lambda: {function: mirror, payload: {length: "${{ len(steps.token.output.token) }}"}}
  - id: mail
    email: {from: "${{ vars.MAIL_FROM }}", to: "${{ vars.ONCALL }}", subject: Hello, text: Hello}
  - id: keep
    set: ${{ input.large }}
