triggers:
  - webhook: {secret: SHOP_HOOK}
  - schedule: {cron: "0 7 * * *", timezone: Europe/Berlin, input: {word: daily}}
steps:
  - id: say
    set: ${{ input.word }}
