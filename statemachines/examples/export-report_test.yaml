input: {month: "2026-12"}

tests:
  - name: asks until the export is done, and uploads it
    mock:
      state: [{body: {done: false}}, {body: {done: false}}, {body: {done: true, url: "https://shop.example/files/1"}}]
      fetch: {body: {$base64: YSxiCg==, type: text/csv}}
    expect:
      took: {at_least: 1m}
      requests:
        upload: {with: {body: {$base64: YSxiCg==}}}

  - name: fails when the export takes over an hour
    mock:
      state: {body: {done: false}}
    expect:
      status: failed
      error: {step: poll, message: max}
      attempts: {state: 120}
