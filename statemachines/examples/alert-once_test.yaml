input:
  error: {step: "notify[3].send", category: unavailable, message: the shop answered 503}
  run: {workflow: notify-list, url: "https://reprise.example/runs/1"}

tests:
  - name: alerts for the first run of an incident
    expect:
      requests:
        post: {with: {text: {$contains: notify-list fails at send (unavailable)}}}

  - name: keeps quiet for the others
    memory: {"alerted: notify-list fails at send (unavailable)": null}
    expect: {requests: {post: 0}}

  - name: lets the next run alert if Slack is down
    mock: {post: 503}
    expect: {status: failed, steps: {forget: succeeded}}
