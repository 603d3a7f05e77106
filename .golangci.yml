version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - misspell
    - nolintlint
    - unconvert
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down: scripts, infra, functions or statemachines, shared.
    depguard:
      rules:
        shared:
          files: ["${config-path}/shared/**"]
          deny:
            - &scripts { pkg: github.com/reprise/reprise/scripts, desc: nothing imports scripts }
            - &infra { pkg: github.com/reprise/reprise/infra, desc: only scripts may import infra }
            - &functions { pkg: github.com/reprise/reprise/functions, desc: only scripts and infra may import functions }
            - &statemachines { pkg: github.com/reprise/reprise/statemachines, desc: only scripts and infra may import statemachines }
        functions:
          files: ["${config-path}/functions/**"]
          deny: [*scripts, *infra, *statemachines]
        statemachines:
          files: ["${config-path}/statemachines/**"]
          deny: [*scripts, *infra, *functions]
        infra:
          files: ["${config-path}/infra/**"]
          deny: [*scripts]
        cdk:
          files: ["!${config-path}/infra/**", "!${config-path}/scripts/tests/e2e/**"]
          deny:
            - { pkg: github.com/aws/aws-cdk-go, desc: CDK takes minutes to compile and belongs in infra }
            - { pkg: github.com/reprise/reprise/infra, desc: it brings CDK with it }
        product:
          files: ["!$test", "!**/*test/**", "!${config-path}/scripts/tests/e2e/**"]
          deny:
            - { pkg: github.com/reprise/reprise/shared/testtools, desc: it is for tests only }

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
