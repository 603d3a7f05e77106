steps:
  - id: hello
    log: Hello
