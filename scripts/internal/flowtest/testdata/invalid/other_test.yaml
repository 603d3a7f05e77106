workflow: mian
tests: [{name: a}]
