steps:
  - {id: login, http: {url: "https://shop.example/login"}}
  - {id: fetch, http: {url: "https://shop.example/scan", headers: {Cookie: "id=${{ steps.login.output.cookies.id }}"}}}
  - id: upload
    http:
      method: POST
      url: https://shop.example/upload
      multipart: {kind: scan, page: {file: "${{ steps.fetch.output.body }}", name: scan.png}}
  - id: mail
    email:
      from: {name: Shop, address: shop@example.com}
      to: ada@example.com
      cc: [bo@example.com]
      subject: Your scan
      html: "<p>${{ input.note }}</p>"
      attachments: [{file: "${{ steps.fetch.output.body }}", name: scan.png}]
output: {scan: "${{ steps.fetch.output.body }}"}
