description: Refunds an order once someone has agreed.
steps:
  - id: review
    gate: {prompt: "Refund order ${{ input.order }}?"}
  - id: refund
    http: {method: POST, url: "${{ vars.SHOP }}/refund", body: {comment: "${{ steps.review.output.comment }}"}}
