name: books a table for four
now: 2027-03-08T11:00:00Z
mocks:
  sandbox.tables.check_availability:
    success: true
    slots: ["2027-03-12 13:00", "2027-03-12 20:00"]
  sandbox.tables.book:
    success: true
    reference: T-1001
    start: "2027-03-12 20:00"
    party_size: 4
turns:
  - customer: Do you have a table for 4 on Friday?
    expect:
      called:
        sandbox.tables.check_availability: { date: "2027-03-12", party_size: 4 }
      not_called: sandbox.tables.book
      reply_contains: "20:00"
  - customer: Then a table for 4 on Friday at 20:00, please.
    expect:
      called:
        sandbox.tables.book: { start: "2027-03-12 20:00", party_size: 4 }
      reply_contains: T-1001
