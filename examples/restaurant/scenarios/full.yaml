name: says so when the sitting has filled up
now: 2027-03-08T11:00:00Z
mocks:
  sandbox.tables.check_availability:
    success: true
    slots: ["2027-03-13 21:30"]
  sandbox.tables.book:
    success: false
    error: That sitting is full.
turns:
  - customer: A table for 6 on Saturday at 21:30
    expect:
      called:
        sandbox.tables.book: { party_size: 6 }
      reply_contains: full
      blocked: false
