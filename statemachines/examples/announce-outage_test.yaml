tests:
  - name: monitoring hears the cause
    input: {service: payments, state: down, since: "2027-01-04T09:00:00.000Z", waiting: 12, error: {message: connection refused}}
    expect:
      requests:
        tell:
          with: {url: "https://monitor.example/services/payments", body: {state: down, parked: 12, cause: connection refused}}
