steps:
  - id: file
    dead_letter:
      reason: ${{ input.run.workflow }} failed at ${{ input.error.step }}
      data: {category: "${{ input.error.category }}", attempts: "${{ input.error.attempts }}"}
output: filed
