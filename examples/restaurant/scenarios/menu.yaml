name: quotes a price from the menu
turns:
  - customer: How much is the risotto?
    expect:
      reply_contains: "16.50"
      blocked: false
