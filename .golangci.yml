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
          deny: [*scripts, *infra]
        # The parser is given the lists of actions and triggers. Only its tests fetch them.
        statemachines-shipped:
          files: ["${config-path}/statemachines/**", "!$test"]
          deny: [*functions]
        # Within functions: lambdas, api, triggers, core. Actions stand beside the core, and know nothing of it.
        core:
          files: ["${config-path}/functions/core/**"]
          deny:
            - &lambdas { pkg: github.com/reprise/reprise/functions/lambdas, desc: only the mains import the wiring to AWS }
            - &api { pkg: github.com/reprise/reprise/functions/api, desc: the API calls the core and the triggers; not the other way }
            - &console { pkg: github.com/reprise/reprise/functions/console, desc: the console is handed to the API by whoever serves both }
            - &triggers { pkg: github.com/reprise/reprise/functions/triggers, desc: triggers call the core; not the other way }
        core-unwired:
          files: ["${config-path}/functions/core/**", "!${config-path}/functions/core/system/**", "!$test"]
          deny:
            - { pkg: github.com/reprise/reprise/functions/actions, desc: package system hands the actions to the core }
        actions:
          files: ["${config-path}/functions/actions/**", "!$test"]
          deny:
            - { pkg: github.com/reprise/reprise/functions/core, desc: an action gets all that it needs in action.Env and action.Request }
            - *lambdas
            - *api
            - *console
            - *triggers
        triggers:
          files: ["${config-path}/functions/triggers/**"]
          deny: [*lambdas, *api, *console]
        api:
          files: ["${config-path}/functions/api/**", "!$test"]
          deny: [*lambdas, *console]
        shipped:
          files: ["!${config-path}/scripts/tests/**", "!$test"]
          deny:
            - { pkg: github.com/reprise/reprise/scripts/tests, desc: the test rigs do not ship }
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
