steps: [{id: pay, http: {method: POST, url: "https://a.example"}}]
