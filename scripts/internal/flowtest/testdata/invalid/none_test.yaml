workflow: main
tests: []
