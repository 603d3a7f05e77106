workflow: alert-oncall
input:
  error: {step: charge, category: unavailable, message: the shop answered 503}
  run: {workflow: checkout, url: "https://reprise.example/runs/1"}

tests:
  - name: posts and mails
    expect:
      status: succeeded
      requests:
        post: {with: {text: {$contains: "https://reprise.example/runs/1"}}}
        mail: {with: {subject: checkout failed at charge (unavailable)}}

  - name: words a failure that no step caused
    input:
      error: {step: null, category: expression, message: the output has no value}
      run: {workflow: checkout, url: "https://reprise.example/runs/1"}
    expect:
      requests:
        mail: {with: {subject: checkout failed at the workflow level (expression)}}

  - name: mails even when Slack is down
    mock:
      post: 503
    expect:
      status: succeeded
      attempts: {post: 3, mail: 1}
      log: Slack did not take the alert

  - name: mails even when the webhook's secret is missing
    secrets: {SLACK_WEBHOOK: null}
    expect:
      status: succeeded
      steps:
        post: {error: auth}
        mail: succeeded
