on_error: note-session
steps:
  - {id: login, sensitive: true, http: {url: "${{ vars.SHOP }}/login"}}
  - {id: tell, http: {method: POST, url: "${{ vars.SHOP }}/tell", headers: {Authorization: "Bearer ${{ input.token }}"}}}
  - {id: open, http: {url: "${{ vars.SHOP }}/notify", method: PUT, body: {customer: bad}, headers: {Authorization: "Bearer ${{ input.token }}"}}}
