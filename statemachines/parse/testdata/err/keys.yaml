name: My Flow #!
onError: other #!
retry: {attempts: 2} #!
steps:
  - id: a
    http: {url: "https://a.example"}
    retyr: {attempts: 2} #!
    retries: 2 #!
  - {id: b, htpp: 1} #!
  - {id: c} #!
  - {set: 1} #!
  - {Id: d, set: 1} #!
  - {id: a, set: 1} #!
  - {id: send-mail, set: 1} #!
  - id: e
    set: 1
    set: 2 #!
    log: twice #!
  - just text #!
  - {id: f, set: 1, retry: {attempts: 2}, sensitive: true} #!
  - {id: g, gate: {prompt: x}, timeout: 1h} #!
  - {id: h, set: 1, with: {}} #!
  - {id: i, uses: resise} #!
  - id: j
    foreach:
      items: [1]
      stpes: [{id: hidden, set: 1}] #!
  - {id: quiet, set: "${{ [steps.a, steps.b, steps.d, steps.hidden, steps['send-mail'], steps.send_mail] }}"}
