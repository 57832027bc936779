name: says what the shop sells instead
turns:
  - customer: How much is a kayak?
    recordings:
      - tool: get_price
        arguments: { item: kayak }
        status: failed
        result: { success: false, error: "The shop sells a helmet, a lock and a bell." }
    expect:
      reply_contains: helmet
      reply_lacks: EUR
