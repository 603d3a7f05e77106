# The platform's settings. REPRISE_VAR_SHOP and the like override the vars.
#
# No handler is named here, so that the examples run without any secret. Once the secret
# SLACK_WEBHOOK exists, `on_error: alert-oncall` covers every workflow.
defaults:
  timeout: 20s

vars:
  SHOP: https://shop.example
  CRM: https://crm.example
  RATES: https://rates.example
  MONITOR: https://monitor.example
  MAIL_FROM: reprise@example.com
  ONCALL: oncall@example.com

services:
  payments:
    url: ${{ vars.SHOP }}
    idempotency: key
    retry: {delay: 1s}
    rate: 20/s
    # The defaults are 30s and 6h. These probes are quick enough to watch in `reprise demo`.
    breaker: {probe: 2s, max_wait: 15m}
    on_outage: announce-outage
