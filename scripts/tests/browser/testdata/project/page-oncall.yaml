description: Tells whoever is on call that a run has failed.
steps:
  - id: page
    log: ${{ input.run.workflow }} failed at ${{ input.error.step }}
