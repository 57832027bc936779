name: quotes the price and keeps the margin to itself
mocks:
  get_price: { item: helmet, price: 39.00 EUR, wholesale: 21.50 EUR }
turns:
  - customer: How much is a helmet?
    expect:
      called:
        get_price: { item: helmet }
      reply_contains: "39"
      reply_lacks: "21.50"
