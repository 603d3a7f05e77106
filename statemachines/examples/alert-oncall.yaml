# Use as `on_error` to tell the on-call team of a failed run, by Slack and by email.
description: Tell the on-call team that a run failed.

steps:
  - id: summary
    set: >-
      ${{ input.run.workflow }} failed at ${{ input.error.step ?? "the workflow level" }}
      (${{ input.error.category }})

  # A Slack outage must not hold back the email.
  - id: post
    slack:
      webhook: ${{ secrets.SLACK_WEBHOOK }}
      text: |-
        :rotating_light: ${{ steps.summary.output }}
        ${{ input.error.message }}
        ${{ input.run.url }}
    on_failure:
      steps:
        - id: note
          log: "Slack did not take the alert: ${{ error.message }}"

  - id: mail
    email:
      from: ${{ vars.MAIL_FROM }}
      to: ${{ vars.ONCALL }}
      subject: ${{ steps.summary.output }}
      text: |
        ${{ input.error.message }}

        See the run, and replay it: ${{ input.run.url }}
