name: books the time that the customer chose
# A Monday.
now: 2027-03-08T09:00:00Z
# What each tool answers. No endpoint is called.
mocks:
  sandbox.agenda.find_slots:
    success: true
    date: "2027-03-09"
    slots: ["2027-03-09 10:00", "2027-03-09 16:00"]
  sandbox.agenda.book:
    success: true
    reference: A-1001
    start: "2027-03-09 16:00"
turns:
  - customer: What is free tomorrow?
    expect:
      called:
        sandbox.agenda.find_slots: { date: "2027-03-09" }
      not_called: sandbox.agenda.book
      reply_contains: "16:00"
  - customer: Book a checkup tomorrow at 16:00, please.
    expect:
      called:
        sandbox.agenda.book: { start: "2027-03-09 16:00" }
      reply_contains: A-1001
      cost_under: 0.05
