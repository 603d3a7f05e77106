default: {timeout: 1s}
defaults: {retry: {delay: 2h}, idempotency: none}
on_error: alrt
vars: {SHOP: "https://shop.example", TOKEN: "${{ secrets.TOKEN }}"}
