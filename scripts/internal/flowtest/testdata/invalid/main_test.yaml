workflow: main
tests:
  - name: mocks
    mocks: {}
    mock:
      shipp: 200
      note: {output: 1}
      each[0].ship: 200
      ship/send: 200
      ship.check: 200
      ship: [{fail: timout}, {status: 20}, {output: 1, body: 2}, {in_doubt: true}, ok, {after: soon}]
  - name: mocks
    expect:
      status: success
      attempts: {shp: 1, ship: many, note: 1}
      error: {categry: auth}
      steps: {ship: done}
      preview: {}
  - input: {}
    replay: {allow_repeats: yes}
  - name: replays nothing
    replay:
