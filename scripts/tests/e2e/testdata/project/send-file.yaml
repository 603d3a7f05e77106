steps:
  - {id: put, http: {method: PUT, url: "${{ vars.SHOP }}/files/${{ input.name }}", body: "${{ input.file }}"}}
output: ${{ input.file }}
