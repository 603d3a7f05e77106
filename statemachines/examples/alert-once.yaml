# Use as `on_error` to get one alert an hour for each incident, however many of its runs fail.
description: Tell the on-call team of an incident, and not of each of its runs.

steps:
  # The last part of a path such as notify[3].send is the step's id.
  - id: incident
    set: >-
      ${{ input.run.workflow }} fails at ${{ last(split(input.error.step ?? "the workflow level", ".")) }}
      (${{ input.error.category }})

  # Of all the runs that add this key, one is told that it was first.
  - id: first
    memory: {op: add, key: "alerted: ${{ steps.incident.output }}", ttl: 1h}

  - id: post
    if: ${{ steps.first.output.added }}
    slack:
      webhook: ${{ secrets.SLACK_WEBHOOK }}
      text: ":rotating_light: ${{ steps.incident.output }}. The first run: ${{ input.run.url }}"
    # An alert that did not go out must not silence the next.
    on_failure:
      steps:
        - id: forget
          memory: {op: delete, key: "alerted: ${{ steps.incident.output }}"}
          undoes: first
      then: fail
