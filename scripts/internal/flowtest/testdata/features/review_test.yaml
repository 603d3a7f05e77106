tests:
  - name: an open gate lets the other branch finish
    mock: {book: [503, 200]}
    expect: {status: waiting, steps: {ask: waiting, book: succeeded}}
  - name: a decision that comes too late
    mock: {ask: {approve: true, after: 45d}}
    expect: {status: failed, error: timeout, took: {at_least: 30d, at_most: 30d1m}}
  - name: a gate that a failure closed does not age the key
    mock: {book: [503, 503, 200]}
    expect: {status: failed, error: {step: book}, steps: {ask: cancelled}}
    replay:
      mock: {ask: {approve: true}}
      expect: {status: succeeded, output: {$contains: /runs/}}
  - name: a late replay is past the window
    mock: {book: [503, 503, 200], ask: {approve: true}}
    expect: {status: failed, error: {step: book}}
    replay:
      - {after: 25h, expect: {refused: allow_repeats, preview: {repeats: [book]}}}
      - {allow_repeats: true}
  - name: a no, and then a yes
    mock: {ask: [{approve: false, comment: not yet}, {approve: true}]}
    expect: {status: failed, error: {category: rejected, message: not yet}}
    replay: {}
  - name: a cancel
    cancel_after: 10m
    mock: {book: 429}
    expect: {status: cancelled, attempts: {book: 1}}
