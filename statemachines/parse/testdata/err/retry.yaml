timeout: 0 #!
defaults:
  timeout: 15m #!
  retry:
    attempts: 0 #!
    delay: 500ms #!
    multiplier: 0.5 #!
    max_delay: 1.5 #!
    jitter: some #!
    when: [retryable, 5xx, 99, in_doubt] #!
steps:
  - {id: a, http: &get {url: "https://a.example"}}
  - {id: b, http: *get, retry: {retries: 11}} #!
  - {id: c, http: *get, retry: {attempts: 2, retries: 1}} #!
  - {id: d, http: *get, retry: 3} #!
  - {id: e, http: *get, retry: {attempts: 2.5, delay: 2 weeks}} #!
  - {id: f, http: *get, retry: {attempts: "${{ input.n }}"}} #!
  - {id: g, http: *get, retry: {attempts: "3"}, timeout: -1} #!
