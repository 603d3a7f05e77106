# Use when a rejected record needs a person, and no retry would mend it.
description: Add a contact to the CRM, and set aside one that it rejects.
input:
  type: object
  required: [contact]

steps:
  - id: create
    http:
      method: POST
      url: ${{ vars.CRM }}/contacts
      body: ${{ input.contact }}
    on_failure:
      when: [bad_request]
      steps:
        - id: set_aside
          dead_letter:
            reason: "The CRM rejected a contact: ${{ error.message }}"
            data: ${{ input.contact }}
      output:
        review: ${{ steps.set_aside.output.id }}
      then: end

output:
  created: ${{ steps.create.output.body.id }}
