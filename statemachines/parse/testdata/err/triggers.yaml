input: {type: object, required: [order], properties: {order: {type: string}}}
triggers:
  - webhook: {scheme: gitlab} #!
  - webhook: {secret: HOOK, public: true, dedupe: "${{ run.id }}"} #!
  - webhook: {secret: "${{ secrets.HOOK }}", dedupe: id} #!
  - schedule:
      cron: 0 25 * * * #!
      timezone: Europe/Bonn #!
      input:
        order: 1 #!
  - schedule: {cron: "0 7 * * *"} #!
  - schedule: {cron: "0 7 * * *", input: {order: "${{ now() }}"}} #!
  - cron: 0 7 * * * #!
  - {} #!
steps: [{id: a, set: 1}]
