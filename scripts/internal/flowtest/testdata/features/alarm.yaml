steps:
  - id: page
    slack: {webhook: "${{ secrets.HOOK }}", text: "${{ input.error.step }} failed"}
